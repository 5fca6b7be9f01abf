"""The pages of the table, its plans and what came of them."""
