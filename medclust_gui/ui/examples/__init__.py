"""The Examples menu, which doubles as a tutorial."""
