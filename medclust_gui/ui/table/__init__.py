"""The views of a patient table."""
