"""Joins the long and short spellings of one answer, such as Y and yes, in a column that holds little else."""

from dataclasses import replace

import numpy as np

from medclust_gui.cohort.missing_codes import UNKNOWN_WORDS
from medclust_gui.cohort.table import Column, Role, level_key

# Per question, each spelling's answer.
_QUESTIONS = (
    {"y": 1, "yes": 1, "n": 0, "no": 0},
    {"j": 1, "ja": 1, "n": 0, "nein": 0},
    {"m": 1, "male": 1, "man": 1, "f": 0, "female": 0, "woman": 0},
    {"m": 1, "männlich": 1, "w": 0, "weiblich": 0},
    {"l": 1, "left": 1, "r": 0, "right": 0},
    {"+": 1, "pos": 1, "positive": 1, "-": 0, "neg": 0, "negative": 0},
)
_BESIDE = UNKNOWN_WORDS | {"other", "both", "bilateral"}


def with_synonyms_joined(column: Column, max_strays: float) -> Column:
    """Each answer in its commonest spelling. The same column if there is nothing to join."""
    if column.role is not Role.CATEGORY or column.order or not column.words or column.n_levels < 3:
        return column
    rows = dict(zip(map(level_key, column.levels), np.bincount(column.codes[column.known]).tolist(), strict=True))

    def strays(answers: dict[str, int]) -> int:
        return sum(count for key, count in rows.items() if key not in answers and key not in _BESIDE)

    answers = min(_QUESTIONS, key=strays)
    keys = rows.keys() & answers.keys()
    if strays(answers) > max_strays * sum(rows.values()) or len({answers[key] for key in keys}) == len(keys):
        return column
    given = {at: answers[key] for at, key in enumerate(map(level_key, column.texts)) if key in keys}
    spelled = {
        given[at]: column.texts[at] for at in sorted(given, key=lambda at: (column.counts[at], column.texts[at]))
    }
    return replace(column, texts=tuple(spelled[given[at]] if at in given else t for at, t in enumerate(column.texts)))
