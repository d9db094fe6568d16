"""Joins the spellings of one answer, such as Y and yes, in a column that holds little else."""

from dataclasses import replace

import numpy as np

from medclust_gui.cohort.missing_codes import UNKNOWN_WORDS
from medclust_gui.cohort.table import Column, Role, level_key

MAX_STRAYS = 0.05  # of the rows, in other words than the spellings of a question's answers


def _questions(text: str) -> list[dict[str, int]]:
    """Each spelling's answer. A line is a question; spaces part its answers, and bars the spellings of one."""
    lines = (line.split() for line in text.strip().splitlines())
    return [{word: at for at, answer in enumerate(line) for word in answer.split("|")} for line in lines]


_QUESTIONS = _questions("""
y|yes n|no
j|ja n|nein
m|male|man f|female|woman
m|männlich w|weiblich
l|left r|right
+|pos|positive -|neg|negative
""")
_FURTHER_QUESTIONS = _questions("""
y|yes|true|1 n|no|false|0
o|oui n|non
s|sí|si|sì|sim n|no|não|nao
м|муж|мужской ж|жен|женский
dead|died|deceased|expired|death alive|living|survived discharged
none|nil normal trace mild mod|moderate sev|severe
""")
_BESIDE = UNKNOWN_WORDS | {"other", "both", "bilateral"}


def with_synonyms_joined(column: Column, lenient: bool) -> Column:
    """Each answer in its commonest word. The same column if there is nothing to join.

    The second edition of the reading rules is not `lenient`: it allows no stray, and knows fewer questions.
    """
    if column.role is not Role.CATEGORY or column.order or not column.words or column.n_levels < 3:
        return column
    rows = dict(zip(map(level_key, column.levels), np.bincount(column.codes[column.known]).tolist(), strict=True))

    def strays(answers: dict[str, int]) -> int:
        return sum(count for key, count in rows.items() if key not in answers and key not in _BESIDE)

    answers = min(_QUESTIONS + _FURTHER_QUESTIONS if lenient else _QUESTIONS, key=strays)
    keys, allowed = rows.keys() & answers.keys(), MAX_STRAYS * sum(rows.values()) if lenient else 0
    if strays(answers) > allowed or len({answers[key] for key in keys}) == len(keys):
        return column
    texts = [*map(column.text, range(len(column.numbers)))]
    given = {at: answers[key] for at, key in enumerate(map(level_key, texts)) if key in keys}
    shown = {given[at]: at for at in sorted(given, key=lambda at: (column.is_word[at], column.counts[at], texts[at]))}
    if not column.is_word[[*shown.values()]].all():  # beside 0 and 1 alone, N may stand for "not done"
        return column
    entries = [shown[given[at]] if at in given else at for at in range(len(texts))]
    return replace(column, texts=tuple(texts[at] for at in entries), numbers=column.numbers[entries])
