"""What the Risk factors and Decision tree pages share."""
