"""The words that the user wants printed in place of a table's own column names and codes."""

from collections.abc import Iterable, Iterator, Sequence

from medclust_gui.cohort.choices import level_named
from medclust_gui.cohort.table import Table, level_key
from medclust_gui.jobs.errors import UserError


class Labels:
    """From rules such as "sex=Sex" for a column and "sex:1=Male" for one of its values. A later rule wins."""

    def __init__(self, rules: Iterable[str] = ()) -> None:
        self.rules = tuple(rules)
        # Names, values and labels may all hold "=", so each way of reading a rule is kept.
        self._labels = {subject: label for rule in self.rules for subject, label in _splits(rule, "=")}

    def column(self, name: str) -> str:
        return self._labels.get(name, name)

    def value(self, column: str, level: str) -> str:
        return self._labels.get(f"{column}:{level}", level)


def label_rule(column: str, level: str | None, label: str) -> str:
    return f"{column}={label}" if level is None else f"{column}:{level}={label}"


def exact_rules(rules: Sequence[str], table: Table, target: str = "", classes: Sequence[str] = ()) -> tuple[str, ...]:
    """With columns and values spelled as the table spells them. The target's values include its `classes`."""
    names = set(map(level_key, table.names))

    def exact(rule: str) -> str:
        problem = UserError(
            f'The label "{rule}" should be COLUMN=LABEL or COLUMN:VALUE=LABEL, for a column of the table.'
        )
        for subject, label in _splits(rule, "="):
            if label and level_key(subject) in names:
                return label_rule(table.column(subject).name, None, label)
            for name, value in _splits(subject, ":"):
                if label and level_key(name) in names:
                    column = table.column(name)
                    levels = (*classes, *column.levels) if column.name == target else column.levels
                    try:
                        return label_rule(column.name, levels[level_named(value, levels, column.name)], label)
                    except UserError as error:
                        problem = error
        raise problem

    return tuple(map(exact, rules))


def _splits(text: str, mark: str) -> Iterator[tuple[str, str]]:
    return ((text[:at].strip(), text[at + 1 :].strip()) for at, letter in enumerate(text) if letter == mark)
