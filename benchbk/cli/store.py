"""`benchbk store`."""

import click

import benchbk


@click.group()
def store() -> None:
    """See, prune, export and merge stored results."""


@store.command()
def info() -> None:
    """Show the store's size and contents."""
    found = benchbk.store_info()
    click.echo(f"{found.path}: {found.bytes / 1e6:,.1f} MB")
    click.echo(
        "Cells: " + (", ".join(f"{count:,} {status}" for status, count in found.cells.items()) or "none")
    )
    click.echo("Leaderboards: " + (", ".join(found.leaderboards) or "none"))


@store.command()
def prune() -> None:
    """Remove results of edited or removed plugins, and of replaced data."""
    click.echo(f"Removed {benchbk.prune():,} stale cells.")


@store.command()
@click.argument("file")
def export(file: str) -> None:
    """Write the results to FILE, for a colleague to merge."""
    click.echo(f"Wrote {benchbk.export(file)}. It holds labels and scores, and no features.")


@store.command()
@click.argument("file")
def merge(file: str) -> None:
    """Add the results in a colleague's FILE, and rebuild the leaderboards that they join."""
    from benchbk.cli.terminal import Terminal, say

    merged = benchbk.merge(file)
    for folder in merged.leaderboards:
        benchbk.rebuild(dataset=folder, observer=Terminal())
    say(f"Merged {merged.cells:,} cells.")
    if merged.differently_defined:
        say(f"Left out, as their plugins differ from yours: {', '.join(merged.differently_defined)}")


COMMANDS = [store]
