"""The reference extractor."""

import benchbk


@benchbk.hookimpl
def benchbk_extractors() -> dict[str, benchbk.Component]:
    return {"raw": benchbk.Component(None, description="The columns as they are")}
