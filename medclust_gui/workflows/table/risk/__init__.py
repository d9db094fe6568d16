"""Risk factors as a command, and as words and tables."""
