"""`benchbk run`."""

from typing import Any

import click

import benchbk
from benchbk.cli.options import data_options, fitting_options, flag, format_option, repeated

ENOUGH_TO_RUN = (
    "all",
    "suite",
    "extractors",
    "scalers",
    "samplers",
    "classifiers",
    "methods",
    "datasets",
    "data",
)


@click.command()
@flag("--all", help="Every registered combination and baseline, on every data set at hand.")
@click.option("--suite", metavar="NAME", help="An experiment from registry.toml.")
@repeated("--extractor", "extractors", metavar="NAME")
@repeated("--scaler", "scalers", metavar="NAME")
@repeated("--sampler", "samplers", metavar="NAME")
@repeated("--classifier", "classifiers", metavar="NAME", help="As in 'random-forest[max_depth=8]'.")
@repeated("--method", "methods", metavar="NAME", help="A whole method, such as HAOC or raw/smote/mlp.")
@data_options
@fitting_options
@format_option
@flag("--replace", help="Write over the data's leaderboard, whatever it holds.")
@flag("--dry-run", help="Say what would be fitted, and stop.")
def run(**options: Any) -> None:
    """Evaluate methods and write the leaderboards.

    Selectors repeat, and an axis left out means all of it. Only cells that are not stored are fitted.
    """
    if not any(options[key] for key in ENOUGH_TO_RUN):
        raise benchbk.InputError("say what to run: --all, --suite NAME, or selectors such as --sampler NAME")
    from benchbk.cli.terminal import Terminal, exit_with, say

    with Terminal() as terminal:
        result = benchbk.run(options.pop("data"), observer=terminal, **options)
    if not options["dry_run"]:
        say(f"Fitted {result.fitted:,} cells, reused {result.reused:,}.")
    exit_with(result.problems, result.failed)


COMMANDS = [run]
