"""The chart engine: a plain description, painted alike for screen, PNG, SVG and PDF."""
