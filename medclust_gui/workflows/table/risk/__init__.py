"""Risk factors as words and tables."""
