"""Shows a table to a tree that was saved under the first edition of the reading rules."""

from dataclasses import replace

from medclust_gui.cohort.table import FIRST_EDITION, Column, Table


def as_first_edition(table: Table) -> Table:
    """Today's rows, with bands and labelled codes as their numbers, percent cells as fractions, and no slips."""

    def earlier(column: Column) -> Column:
        if column.name in table.percentages:
            return replace(column, numbers=(column.numbers / 100).round(15), order=())
        return replace(column, order=()) if column.order else column

    return replace(table, columns=tuple(map(earlier, table.columns)), percentages=(), edition=FIRST_EDITION)
