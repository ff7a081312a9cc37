"""How methods are evaluated and compared: the [protocol] table of registry.toml."""

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    """Base of every table in registry.toml: an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Protocol(Settings):
    folds: int = Field(default=5, ge=2, le=100)
    repeats: int = Field(default=3, ge=1, le=1000)
    seed: int = Field(default=0, ge=0, lt=2**32)
    out_of_time: bool = False
    gap: int = Field(default=0, ge=0)
    """Periods left out between training and test, out of time."""
    metric: str = "auc"
    alpha: float = Field(default=0.05, gt=0, lt=1)
    cost_ratio: float = Field(default=20.0, gt=0, allow_inf_nan=False)
    """The cost of a missed bankruptcy, in false alarms."""
    rope: float = Field(default=0.01, ge=0)
    """Differences in the metric up to this size count as practically equal."""

    @property
    def drawn_by(self) -> tuple[str, ...]:
        """The settings that shape the folds under this kind of validation, besides the seed."""
        return ("gap",) if self.out_of_time else ("folds", "repeats")
