from sklearn.preprocessing import StandardScaler

import benchbk


@benchbk.hookimpl
def benchbk_scalers() -> dict[str, benchbk.Component]:
    return {
        "standard": benchbk.Component(
            StandardScaler(),
            description="Mean 0 and variance 1.",
        )
    }
