"""The page where a lead confirms, splits and joins the findings of review bots."""
