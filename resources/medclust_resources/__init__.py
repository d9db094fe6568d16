"""Icons and the theme."""
