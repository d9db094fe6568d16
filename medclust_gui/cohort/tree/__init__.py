"""The MMDBM decision tree: binary splits on measured and category columns, with missing values counted."""
