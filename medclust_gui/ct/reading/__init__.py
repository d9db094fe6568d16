"""What the reader decides about a scan, and the label map that follows from it."""
