"""How a table is read and which of its rows and columns are analysed. Shared by subgroups, risk factors and tree."""

from dataclasses import dataclass, fields

from medclust_gui.jobs.settings import Settings, setting

EVERY_LIKELY_CODE = "likely"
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
        f'Values that mean "not known", as in Insulin=0. age={EVERY_WORD} takes all words among numbers, and '
        f'"{EVERY_LIKELY_CODE}" every code that was raised.',
        "COL=A,B",
    )
    real: tuple[str, ...] = _rules("Real values", "Values that look like missing codes but are not.", "COL=A,B")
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
        "Tells which rows belong to one patient. By default, the identifier that looks like it.",
        in_form=False,
        metavar="COL",
    )

    @property
    def choices(self) -> "TableSettings":
        """These settings alone, without those that a subclass adds."""
        return TableSettings(**{field.name: getattr(self, field.name) for field in fields(TableSettings)})
