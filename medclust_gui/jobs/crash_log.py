"""A record of an unexpected error that is safe to pass on."""

import platform
import traceback
from contextlib import suppress
from datetime import datetime

from medclust_gui import SOFTWARE
from medclust_gui.jobs.files import private_folder


def crash_report(error: BaseException) -> str:
    """Where the code failed. Messages, values and paths are left out, since any of them can name a patient."""
    lines = [f"{SOFTWARE}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"]
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and cause not in seen:
        seen.append(cause)
        lines.append(type(cause).__qualname__)
        for frame, line in traceback.walk_tb(cause.__traceback__):
            lines.append(f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_name}")
        cause = cause.__cause__ or cause.__context__
    return "\n".join(lines)


def log_crash(error: BaseException) -> str:
    """Append the report to the log if that can be written, and return it."""
    report = crash_report(error)
    with suppress(OSError), (private_folder("logs") / "errors.log").open("a", encoding="utf-8") as log:
        log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{report}\n\n")
    return report
