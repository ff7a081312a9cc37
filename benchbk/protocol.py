"""How methods are evaluated and compared: the [protocol] table of registry.toml."""

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """Base of every table in registry.toml: an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Protocol(Settings):
    folds: int = Field(5, ge=2, le=100)
    repeats: int = Field(3, ge=1, le=1000)
    seed: int = Field(0, ge=0, lt=2**32)
    out_of_time: bool = False
    gap: int = Field(0, ge=0)
    """Periods left out between training and test, out of time."""
    metric: str = "auc"
    alpha: float = Field(0.05, gt=0, lt=1)
    cost_ratio: float = Field(20.0, gt=0, allow_inf_nan=False)
    """The cost of a missed bankruptcy, in false alarms."""
    rope: float = Field(0.01, ge=0)
    """Differences in the metric up to this size count as practically equal."""
