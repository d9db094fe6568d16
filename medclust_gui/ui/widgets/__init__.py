"""Controls and dialogs that every view shares."""
