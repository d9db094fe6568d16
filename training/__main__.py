"""`python -m training`: see docs/accuracy.md."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from medclust_gui.jobs.errors import UserError
from training.cases import FOLDS, TEST_FOLD, Case
from training.examples import Examples, examples_of
from training.fit import PEAK_RATE, fit
from training.network import Network
from training.weights import load_weights, save_weights

STEPS = 10_000
GOING_ON_RATE = PEAK_RATE / 8  # so that what the first weights knew is kept


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m training", description="Train the finder of infarcts and blood.")
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the weights, for `medclust ct --weights`")
    add("--data", type=Path, metavar="DIR", help="holds ct-train, ct-bleeds and ct-heads")
    add("--projects", type=Path, metavar="DIR", help="holds signed head CT projects, at any depth")
    add("--generated", type=int, default=6, metavar="N", help="generated heads to add (%(default)s)")
    add("--start", type=Path, metavar="FILE", help="weights to go on from")
    add("--examples", type=Path, metavar="FILE", help="keeps the prepared slabs; if it exists, no data is read")
    add("--hold-out", type=int, choices=range(1, FOLDS + 1), help="a fold to leave out beside the test patients")
    add("--steps", type=int, default=STEPS, help="(%(default)s)")
    add("--batch", type=int, default=48, help="slabs in a step (%(default)s)")
    add("--seed", type=int, default=0)
    return parser


def _cases(options: argparse.Namespace) -> Iterator[Case]:
    """The readers are imported here, so that a machine with only PyTorch can train from saved examples."""
    from training.generated import generated_cases
    from training.projects import signed_cases
    from training.public_data import training_cases

    if options.data:
        yield from training_cases(options.data)
    if options.projects:
        yield from signed_cases(options.projects)
    yield from generated_cases(options.generated)


def _examples(options: argparse.Namespace) -> Examples:
    if options.examples and options.examples.exists():
        return Examples.load(options.examples)
    parts = [part for case in _cases(options) if (part := examples_of(case)) is not None]
    if not parts:
        raise UserError("There is nothing to train on. Give --data or --projects.")
    examples = Examples.joined(parts)
    if options.examples:
        examples.save(options.examples)
    return examples


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    torch.manual_seed(options.seed)
    try:
        options.output.parent.mkdir(parents=True, exist_ok=True)  # now, not after hours of training
        networks = load_weights(options.start) if options.start else [Network() for _ in range(1 + FOLDS)]
        examples = _examples(options)
        # Each network after the first leaves out a fold, so that their mistakes differ.
        for fold, network in enumerate(networks):
            kept = examples.where(~np.isin(examples.fold, [TEST_FOLD, options.hold_out or fold]))
            print(f"Training a network on {len(kept.fold):,} slabs.")
            fit(network, kept, options.steps, options.batch, GOING_ON_RATE if options.start else PEAK_RATE)
        save_weights(networks, options.output)
    except (UserError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
