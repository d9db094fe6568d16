"""The c-means family and its validity indices."""
