"""Reader studies: how far several readers of the same cases agree."""
