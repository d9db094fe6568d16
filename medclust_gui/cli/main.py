"""The `medclust` command. It imports next to nothing until it knows what is wanted."""

import argparse
import os
import sys
from collections.abc import Sequence

from medclust_gui import INTENDED_USE, __version__
from medclust_gui.jobs.errors import UserError
from medclust_gui.workflows.kinds import COMMANDS

REFUSED = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments and arguments[0] in COMMANDS:
            from medclust_gui.cli.command import run_command

            return 0 if run_command(arguments[0], arguments[1:]) else REFUSED
        return _open_window(_parser().parse_args(arguments).path)
    except UserError as error:
        print(f"medclust: {error}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        print("medclust: interrupted. The same command resumes where it stopped.", file=sys.stderr)
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    commands = "\n".join(f"  {name:<8}{purpose}" for name, purpose in COMMANDS.items())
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
    parser.add_argument("--version", action="version", version=f"MedClust {__version__}")
    return parser


def _open_window(path: str | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise UserError("there is no display for the window. Without one, try: medclust ct demo -o out")
    from medclust_gui.ui.app import run_window

    return run_window(path)
