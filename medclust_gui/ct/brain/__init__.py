"""What a scan shows, and where its brain is."""
