"""The Decision tree page of a patient table."""
