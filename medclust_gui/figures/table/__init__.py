"""The charts and the report of a patient table."""
