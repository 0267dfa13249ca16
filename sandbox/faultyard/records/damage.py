"""What a pipeline does to telemetry before a detector sees it."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Key = Annotated[str, Field(min_length=1, max_length=256)]


class Damage(BaseModel):
    """A scenario's `damage`. Each field is one kind, and is off by default."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    sampling: Share = 1.0
    """The share of traces that are kept."""
    lost_parents: Share = 0.0
    """The share of spans with children that never arrive."""
    duplicates: Share = 0.0
    """The share of spans that arrive twice."""
    reordering: Share = 0.0
    """The share of spans that arrive late."""
    clock_skew_ms: int = Field(default=0, ge=0, le=86_400_000, strict=True)
    """How far each service's clock may be off, either way."""
    attribute_limit: int | None = Field(default=None, ge=0, strict=True)
    """The most attributes that a span or an event keeps. The SDKs' default is 128."""
    drop_attributes: tuple[Key, ...] = ()
    """Keys to remove. `*` stands for any text."""
    rename_attributes: dict[Key, Key] = {}

    def alone(self) -> dict[str, "Damage"]:
        """Each kind that is switched on, by itself."""
        return {
            kind: Damage(**{kind: getattr(self, kind)})
            for kind, field in Damage.model_fields.items()
            if getattr(self, kind) != field.default
        }
