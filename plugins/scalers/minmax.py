from sklearn.preprocessing import MinMaxScaler

import benchbk


@benchbk.hookimpl
def benchbk_scalers() -> dict[str, benchbk.Component]:
    return {
        "minmax": benchbk.Component(
            MinMaxScaler(),
            description="The training range becomes 0 to 1.",
        )
    }
