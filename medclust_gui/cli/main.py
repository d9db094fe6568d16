"""The `medclust` command. It imports next to nothing until it knows what is wanted."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from medclust_gui import INTENDED_USE, SOFTWARE
from medclust_gui.cli.terminal import complain, spell_out_what_cannot_be_encoded
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.process import SIGNALLED, Interrupted, on_stop_signals, silence_libraries, tune_for, unwind
from medclust_gui.workflows.kinds import COMMANDS

REFUSED = 2
_PURPOSES = COMMANDS | {"agree": "measure how far readers agree"}


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status. Without `arguments` it is the whole process, and takes the process's own."""
    if arguments is None:
        arguments = sys.argv[1:]
        spell_out_what_cannot_be_encoded()
        silence_libraries()
        if arguments and arguments[0] in _PURPOSES:
            tune_for(arguments[0])
            on_stop_signals(unwind)
    try:
        if arguments and arguments[0] in COMMANDS:
            from medclust_gui.cli.command import run_command

            return 0 if run_command(arguments[0], arguments[1:]) else REFUSED
        if arguments and arguments[0] == "agree":
            from medclust_gui.cli.agree import run_agree

            run_agree(arguments[1:])
            return 0
        parser = _parser()
        asked, others = parser.parse_known_args(arguments)
        if others:
            parser.error(f"the window opens one PATH. To work without it, begin with one of: {', '.join(_PURPOSES)}")
        return _open_window(asked.path)
    except UserError as error:
        complain(" ".join([str(error), *getattr(error, "__notes__", ())]))
        return REFUSED
    except KeyboardInterrupt as stop:
        complain("interrupted. The same command resumes where it stopped.")
        return SIGNALLED + (stop.args[0] if isinstance(stop, Interrupted) else signal.SIGINT)


def _parser() -> argparse.ArgumentParser:
    commands = "\n".join(f"  {name:<8}{purpose}" for name, purpose in _PURPOSES.items())
    parser = argparse.ArgumentParser(
        prog="medclust",
        usage="medclust [PATH]\n       medclust COMMAND INPUT... -o DIR [options]",
        description=f"Cluster head CT, EEG and patient tables. {INTENDED_USE}",
        epilog=f"commands, which need no window (see `medclust COMMAND --help`):\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "path", nargs="?", metavar="PATH", help="a file, folder or project to open in the window, or the word demo"
    )
    parser.add_argument("--version", action="version", version=SOFTWARE)
    return parser


def _open_window(path: str | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise UserError("there is no display for the window. Without one, try: medclust ct demo -o out")
    try:
        from medclust_gui.ui.shell.app import run_window
    except ImportError as error:
        if not (error.name or "").startswith("Qt"):
            raise
        raise UserError(f"Qt needs a system library ({error}). See docs/install.md.") from error
    return run_window(path)
