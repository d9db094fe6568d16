"""The Risk factors page of a patient table."""
