"""What risk models and the tree share: the factors, the folds and the scores."""
