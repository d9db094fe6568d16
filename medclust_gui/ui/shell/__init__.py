"""The main window, and the life of a case in it."""
