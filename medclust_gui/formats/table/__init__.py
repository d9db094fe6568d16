"""Patient tables in, and result tables and trees out."""
