"""`medclust agree`: compares readers."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from medclust_gui.cli.terminal import say

SHOWN_CASES = 5


def run_agree(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="medclust agree",
        usage="medclust agree DIR DIR... -o OUT",
        description="Compare readers: Dice, volume ICC and ASPECTS kappa for CT; kappa by time or row for the others.",
        allow_abbrev=False,
    )
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="One reader's projects, or masks.")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT", help="Gets the tables and plots.")
    asked = parser.parse_intermixed_args(arguments)

    from medclust_gui.figures.agreement import check_output, write_agreement
    from medclust_gui.workflows.agreement.results import UNITS, compare_readers

    check_output(asked.output)
    agreement = compare_readers(asked.folders)
    write_agreement(agreement, asked.output)
    unit = UNITS[agreement.kind]
    disputed = [f"{case.case.name} ({case.disputed:,.1f} {unit})" for case in agreement.cases if case.disputed]
    lines = [*agreement.lines, *([f"Most disputed: {', '.join(disputed[:SHOWN_CASES])}."] if disputed else [])]
    say(f"{asked.output}: " + "\n  ".join(lines))
