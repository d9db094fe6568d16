"""Head CT: geometry, brain mask, tissues, symmetry and lesions."""
