"""The head CT viewer."""
