"""The widgets that show a chart on screen."""
