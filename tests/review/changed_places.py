"""Where the values of older projects now lie, as a pattern and its replacement.

None marks a value that a migration drops or rewrites, and each of those says why nothing is lost.
"""

CT = {}

EEG = {}

TABLE = {}

TABLE_ANALYSES = {}

CHANGED_PLACES = CT | EEG | TABLE | TABLE_ANALYSES
