"""Windows that try other settings before the case adopts them."""
