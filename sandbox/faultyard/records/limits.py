"""What one container may use."""

from pydantic import BaseModel, ByteSize, ConfigDict, Field, field_validator

_LEAST_MEMORY = 16_000_000


class Limits(BaseModel):
    """A scenario's `limits`. They hold for each container, whether a simulator's or a detector's."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    memory: ByteSize = ByteSize(1 << 30)
    cpus: float = Field(default=1.0, ge=0.01, le=4096)
    processes: int = Field(default=256, ge=8, le=1_000_000)
    """Threads count too."""

    @field_validator("memory")
    @classmethod
    def _plausible(cls, memory: ByteSize) -> ByteSize:
        if not _LEAST_MEMORY <= memory < 1 << 50:
            raise ValueError("give at least 16MB, with a unit, as in 512MiB or 2GiB")
        return memory
