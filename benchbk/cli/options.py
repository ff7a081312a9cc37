"""Options that several commands share. Each arrives as the API keyword of the same name."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

Decorator = Callable[[Any], Any]
flag = partial(click.option, is_flag=True, default=None)
repeated = partial(click.option, multiple=True)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _pairs(_: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in text for text in texts):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {key.strip(): value for key, _, value in (text.partition("=") for text in texts)}


file_options = together(
    repeated("--id", metavar="COL", help="The firm's id; repeat it for an id in several columns."),
    click.option("--time", metavar="COL", help="The year or date."),
    click.option("--transactions", metavar="FILE", help="Payments: payer, payee, amount, maybe date."),
    repeated(
        "--transaction-column",
        "transaction_columns",
        metavar="ROLE=COL",
        callback=_pairs,
        help="As in payer=buyer.",
    ),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet."),
    click.option("--encoding", metavar="NAME", help="The text encoding, such as cp949."),
    click.option("--decimal", metavar="MARK", help="The decimal mark, '.' or ','."),
)
table_options = together(
    click.option("--target", metavar="COL", help="The label."),
    click.option("--positive", metavar="VALUE", help="The label's value that means bankrupt."),
    repeated("--drop", metavar="COL", help="Not a feature."),
    repeated("--keep", metavar="COL", help="A feature, whatever it looks like."),
    repeated("--category", "categories", metavar="COL", help="Codes, though they look like numbers."),
    repeated("--item", "items", metavar="ITEM=COL", callback=_pairs, help="As in total_assets=Assets."),
    file_options,
    click.option("--name", metavar="NAME", help="The data's name in reports.  [default: the file's stem]"),
)
data_options = together(
    repeated("--dataset", "datasets", metavar="NAME", help="A named data set."),
    click.option("--data", metavar="FILE", help="Your own table of firms, described by the next options."),
    table_options,
)
fold_options = together(
    click.option("--folds", type=int, metavar="N", help="[default: 5]"),
    click.option("--repeats", type=int, metavar="N", help="[default: 3]"),
    click.option("--seed", type=int, metavar="N", help="[default: 0]"),
    flag("--out-of-time", help="Train on earlier periods and test on each later one."),
    click.option("--gap", type=int, metavar="N", help="Periods left out before each test period."),
)
metric_option = click.option("--metric", metavar="NAME", help="What to rank by.  [default: auc]")
out_option = click.option("--out", metavar="DIR", help="Where leaderboards go.  [default: reports]")
format_option = repeated("--format", "formats", metavar="F", help="html, latex or json, beside the markdown.")
fitting_options = together(
    fold_options,
    metric_option,
    click.option(
        "--cost-ratio", type=float, metavar="X", help="A missed bankruptcy costs this many false alarms."
    ),
    click.option("--jobs", type=int, metavar="N", help="Worker processes.  [default: all cores]"),
    click.option(
        "--timeout", type=float, metavar="SECONDS", help="For each stage of a cell.  [default: 1800]"
    ),
    click.option("--memory", type=float, metavar="GB", help="For each worker.  [default: its share of 80%]"),
    click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
    flag("--retry", help="Run timed-out cells again."),
    out_option,
)
board_options = together(
    click.option("--dataset", metavar="NAME", help="A stored data set, or its folder under reports/."),
    click.option("--suite", metavar="NAME", help="That suite's leaderboard."),
)
