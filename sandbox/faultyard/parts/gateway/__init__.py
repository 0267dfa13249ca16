"""The gateway, through which every world calls its models."""

from faultyard.parts.gateway.client import (
    ATTEMPTS,
    BACKOFF,
    CONCURRENCY,
    RETRY_LAYERS,
    Gateway,
    ModelError,
)
from faultyard.sim.world import triggers_of

TRIGGERS = triggers_of([])

__all__ = ["ATTEMPTS", "BACKOFF", "CONCURRENCY", "RETRY_LAYERS", "TRIGGERS", "Gateway", "ModelError"]
