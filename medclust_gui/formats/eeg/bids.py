"""What the sidecar files of BIDS say of a recording's channels (https://bids-specification.readthedocs.io)."""

import csv
import json
import re
from dataclasses import replace
from pathlib import Path

from medclust_gui.formats.eeg.contents import Contents
from medclust_gui.formats.eeg.files import beside
from medclust_gui.formats.eeg.text import read_text
from medclust_gui.jobs.errors import FileError


def with_bids_sidecars(path: Path, contents: Contents) -> Contents:
    name = re.fullmatch(r"(?i)(.+)_i?eeg", path.stem)
    if not name:
        return contents
    table, facts = beside(path, f"{name[1]}_channels.tsv"), beside(path, ".json")
    try:
        rows = list(csv.DictReader(read_text(table).splitlines(), delimiter="\t", restval="")) if table else []
        by_label = {row["name"].strip(): row for row in rows}
        reference = str(json.loads(read_text(facts)).get("EEGReference", "")) if facts else ""
    except (KeyError, ValueError, AttributeError, RecursionError, csv.Error) as error:
        raise FileError(path, "the channels.tsv or the .json file beside it is damaged.") from error
    channels = []
    for each in contents.channels:
        row = {key: value for key, value in by_label.get(each.label.strip(), {}).items() if value != "n/a"}
        channels.append(
            replace(
                each,
                type=row.get("type") or each.type,
                reference=row.get("reference") or each.reference or reference.removeprefix("n/a"),
                bad=each.bad or row.get("status", "").strip().lower() == "bad",
            )
        )
    return replace(contents, channels=channels, files=[*contents.files, *filter(None, (table, facts))])
