"""Scans in, and label maps out."""

MAKER = "MedClust"  # as its exports name it

# A review is always reopened with the edition of the readers that it was made with, so that it lies on the voxels
# that its reviewer saw. A change to what is read, or a new refusal, holds from the newest edition on.
FIRST_EDITION, EDITION = 1, 2
