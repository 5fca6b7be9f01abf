"""Reviews of changes whose defects are known: what a lane caught, and what it missed."""
