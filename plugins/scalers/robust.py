from sklearn.preprocessing import RobustScaler

import benchbk


@benchbk.hookimpl
def benchbk_scalers() -> dict[str, benchbk.Component]:
    return {
        "robust": benchbk.Component(
            RobustScaler(),
            description="Median 0 and interquartile range 1.",
        )
    }
