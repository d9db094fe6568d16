"""Makes the weights of the network that finds infarcts and blood. It is not part of the wheel."""
