"""Runs ReadStat in a child process. A damaged file can crash it, which there costs no unsaved work."""

import io
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import numpy as np

from medclust_gui.formats.table.options import MAX_CELLS, MAX_ROWS, check_size
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import Progress

TIMEOUT_S, POLL_S = 600, 0.1


class Variable(NamedTuple):
    name: str
    label: str
    values: list[Any]  # each distinct one once; None where the file declares it missing
    cells: np.ndarray  # per row: its index into `values`
    value_labels: dict[Any, str]


def read_variables(data: bytes, package: str, encoding: str | None, progress: Progress) -> list[Variable]:
    """`package` is "SPSS" or "Stata"."""
    # -P keeps the working folder off the import path.
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, creationflags=hidden)
    with child, ThreadPoolExecutor(1) as waiter:
        try:
            talk = waiter.submit(child.communicate, pickle.dumps((data, package, encoding)), TIMEOUT_S)
            while wait([talk], POLL_S).not_done:
                progress(0, f"Reading the {package} file")
        finally:
            child.kill()
    if talk.exception() or child.returncode:
        raise UserError(f"the {package} file is damaged")
    answer = pickle.loads(talk.result()[0])
    if isinstance(answer, str):
        raise UserError(answer)
    return [Variable(*parts) for parts in answer]


def serve() -> None:
    """Answer one request on standard input with the variables, or with the cause of a refusal."""
    import pyreadstat

    data, package, encoding = pickle.load(sys.stdin.buffer)
    reader = pyreadstat.read_sav if package == "SPSS" else pyreadstat.read_dta

    def read(**how: Any) -> Any:
        return reader(io.BytesIO(data), encoding=encoding, output_format="dict", **how)

    answer: str | list[tuple]
    try:
        _, about = read(metadataonly=True)
        check_size(about.number_rows or 0, about.number_columns)
        # A file need not state its length, and a compressed one can unpack to any.
        columns, about = read(row_limit=min(MAX_ROWS, MAX_CELLS // max(about.number_columns, 1)) + 1)
        check_size(max(map(len, columns.values()), default=0), len(columns))
        answer = [tuple(_variable(name, values, about)) for name, values in columns.items()]
    except UserError as error:
        answer = str(error)
    except (pyreadstat.ReadstatError, UnicodeError) as error:
        answer = f"the {package} file is damaged, or its encoding must be chosen ({error})"
    pickle.dump(answer, sys.stdout.buffer)


def _variable(name: str, values: list[Any], about: Any) -> Variable:
    entries: dict[Any, int] = {}
    known = (None if value != value else value for value in values)
    cells = np.fromiter((entries.setdefault(value, len(entries)) for value in known), np.int32, len(values))
    distinct = list(entries)
    if about.readstat_variable_types.get(name) == "float":  # as a double, Stata's 5.4 would be 5.40000009536743
        distinct = [float(str(np.float32(each))) if isinstance(each, float) else each for each in distinct]
    label = about.column_names_to_labels.get(name) or ""
    return Variable(name, label, distinct, cells, about.variable_value_labels.get(name, {}))


if __name__ == "__main__":
    serve()
