"""From the brain's voxels to the densities that are clustered."""
