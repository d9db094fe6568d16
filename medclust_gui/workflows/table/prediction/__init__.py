"""What the results of risk models and of the tree share."""
