"""What a reader should know about how a table was understood, and how far its subgroups can be trusted."""

from medclust_gui.cohort.encoding import MISSING_RULE
from medclust_gui.cohort.table import FACTORS, FIRST_EDITION
from medclust_gui.jobs.wording import some_of
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import chosen_of, subgroups_of

MAX_DOUBTS = 30  # told one by one


def notes_on(study: Study) -> tuple[str, ...]:
    chosen = chosen_of(study)
    doubts = sorted(chosen.doubts, key=lambda doubt: not doubt.provisional)
    notes = [*chosen.table.notes, *(doubt.in_words(quote_strays=False) for doubt in doubts[:MAX_DOUBTS])]
    if len(doubts) > MAX_DOUBTS:
        notes.append(f"More to check in {some_of(dict.fromkeys(doubt.column for doubt in doubts[MAX_DOUBTS:]))}.")
    if any(doubt.provisional for doubt in doubts):
        notes.append("Results are provisional until these cells are settled as missing or as real.")
    pairs = zip(study.source.table.columns, chosen.table.columns, strict=True)
    if unused := [column for guessed, column in pairs if guessed.role is column.role and column.role not in FACTORS]:
        notes.append(f"Not analysed: {some_of(f'{column.name} ({column.role})' for column in unused)}.")
    if study.state.run is not None:
        cohort, strength = study.run.prepared.cohort, subgroups_of(study).strength
        notes += cohort.notes
        if any(column.n_unknown for column in cohort.factors):
            notes.append(MISSING_RULE)
        if strength.weak:
            notes.append(strength.sentence)
    return tuple(notes)


def is_provisional(study: Study) -> bool:
    """Whether the subgroups rest on cells that are still in question. A review of the first edition never was."""
    chosen, cohort = chosen_of(study), study.run.prepared.cohort
    used = {each.name for each in (*cohort.factors, cohort.target) if each}
    return chosen.table.edition > FIRST_EDITION and any(d.provisional and d.column in used for d in chosen.doubts)
