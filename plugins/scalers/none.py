import benchbk


@benchbk.hookimpl
def benchbk_scalers() -> dict[str, benchbk.Component]:
    return {
        "none": benchbk.Component(
            None,
            description="The columns in their own units.",
        )
    }
