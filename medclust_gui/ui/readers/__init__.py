"""The pages of a reader study."""
