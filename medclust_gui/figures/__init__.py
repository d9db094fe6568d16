"""Plots and the PDF report, drawn once for the window and the command line."""
