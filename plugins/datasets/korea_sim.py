"""Simulated stand-ins for the papers' private Korean data."""

from functools import partial

import benchbk
from benchbk.data import simulate
from benchbk.data.dataset import Dataset
from benchbk.data.items import ITEMS
from benchbk.data.load import load


def simulated(name: str, firms: int, bankrupt: float) -> Dataset:
    table, transactions = simulate.simulate(firms, bankrupt)
    return load(
        table,
        name=name,
        transactions=transactions,
        target="bankrupt",
        id="firm_id",
        items={item: item for item in ITEMS if item in table},
        credit="Simulated by benchbk, with the 19 statement items of Le et al. 2018. No firm in it is real.",
        simulated=True,
        block="korea-sim",
    )


@benchbk.hookimpl
def benchbk_datasets() -> dict[str, benchbk.Source]:
    return {
        "korea-sim": benchbk.Source(
            partial(simulated, "korea-sim", simulate.DEFAULT_FIRMS, simulate.DEFAULT_SHARE),
            description="Simulated: 2,500 firms, 100 bankrupt, with transactions",
        ),
        "korea-sim-full": benchbk.Source(
            partial(simulated, "korea-sim-full", simulate.FULL_FIRMS, simulate.FULL_BANKRUPT),
            description="Simulated at the papers' size: 120,355 firms, 307 bankrupt, with transactions",
        ),
    }
