"""How a table is read and which of its rows and columns are analysed. Shared by subgroups, risk factors and tree."""

from dataclasses import dataclass, fields

from medclust_gui.jobs.settings import Settings, setting

EVERY_LIKELY_CODE = "likely"
NO_PATIENT_COLUMN = "none"
FIRST, LAST, WORST, MEAN, HIGHEST, LOWEST, EACH = "first", "last", "worst", "mean", "highest", "lowest", "each"
PER_PATIENT = {
    FIRST: "First value",
    LAST: "Last value",
    WORST: "Worst value",
    MEAN: "Mean value",
    EACH: "Every row apart",
}
EVERY_WORD = "words"  # so that the settings, which every export records, need not quote what may be a name


def _names(label: str, help_text: str) -> tuple[str, ...]:
    return setting((), label, help_text, in_form=False, metavar="A,B")


def _rules(label: str, help_text: str, metavar: str) -> tuple[str, ...]:
    return setting((), label, help_text + " May be repeated.", in_form=False, repeated=True, metavar=metavar)


@dataclass(frozen=True)
class TableSettings(Settings):
    target: str = setting("", "Target", "The outcome or subtype column.", in_form=False, metavar="COL")
    columns: tuple[str, ...] = _names("Only columns", "Analyse these columns alone.")
    ignore: tuple[str, ...] = _names("Ignored columns", "Leave these columns out.")
    role: tuple[str, ...] = _rules(
        "Changed roles", "Make a column measured, category, date, identifier or ignored.", "COL=ROLE"
    )
    missing: tuple[str, ...] = _rules(
        "Missing codes",
        f'Values that mean "not known" or are wrong, as in Insulin=0. age={EVERY_WORD} takes all words among numbers, '
        f'and "{EVERY_LIKELY_CODE}" every code, slip and formula error that was raised.',
        "COL=A,B",
    )
    real: tuple[str, ...] = _rules("Real values", "Values that look like codes or slips but are not.", "COL=A,B")
    where: tuple[str, ...] = _rules(
        "Row filter", "Keep the rows that meet a condition, such as diabetes=1, AGE>=65 or STYPE!=OTH,POCS.", "TEST"
    )
    group: tuple[str, ...] = _rules("Target groups", "Join target values into one class, as in poor=1,2.", "NAME=A,B")
    exclude: tuple[str, ...] = _names("Excluded target values", "Leave out the rows with these target values.")
    event: tuple[str, ...] = _names(
        "Event", 'The target values or groups that are the event, or a cut-off such as ">2".'
    )
    patient: str = setting(
        "",
        "Patient column",
        f'Tells which rows belong to one patient; "{NO_PATIENT_COLUMN}" makes each row a patient. '
        "By default, the identifier that looks like it.",
        in_form=False,
        metavar="COL",
    )
    per_patient: str = setting(
        FIRST,
        "Of a patient's rows",
        "Which of a column's values stands for a patient with several rows.",
        choices=PER_PATIENT,
        in_form=False,
    )
    take: tuple[str, ...] = _rules(
        "Of one column", "Take the first, last, worst, mean, highest or lowest value of this column.", "COL=WHICH"
    )
    time: tuple[str, ...] = setting(
        (),
        "Follow-up",
        "With a two-class target: a column of follow-up times, or START,END: two date columns, or END as a fixed date.",
        in_form=False,
        metavar="COL",
    )

    @property
    def choices(self) -> "TableSettings":
        """These settings alone, without those that a subclass adds."""
        return TableSettings(**{field.name: getattr(self, field.name) for field in fields(TableSettings)})
