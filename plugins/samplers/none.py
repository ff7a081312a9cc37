import benchbk


@benchbk.hookimpl
def benchbk_samplers() -> dict[str, benchbk.Component]:
    return {
        "none": benchbk.Component(
            None,
            description="No resampling.",
        )
    }
