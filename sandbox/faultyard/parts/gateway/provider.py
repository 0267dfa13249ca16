"""A model provider's quota, shared with neighbours that the application cannot see."""

from faultyard.sim.simulation import SECOND, Simulation

_CALM_US = 15 * SECOND
"""Neighbours' bursts come at least this far apart, so that one call never meets two."""


class Provider:
    """A leaky bucket. Refused requests fill it too, so retrying at once makes a limit last longer."""

    def __init__(self, sim: Simulation, name: str, per_second: int) -> None:
        self._sim = sim
        self._stream = sim.stream(f"provider/{name}")
        self.name = name
        self.per_second = per_second
        # The bucket is measured in the time it needs to drain.
        self._cost_us = SECOND // per_second
        self._capacity_us = 5 * SECOND // 2
        self._empty_at_us = 0
        self._calm_at_us = 0
        self._crowd_us = 0

    def crowd(self, excess_us: int) -> None:
        """Let neighbours use up the quota, and `excess_us` more, just before a coming request."""
        self._crowd_us = excess_us

    def admit(self) -> bool:
        """Count one request against the quota. False is a 429."""
        now_us = self._sim.now_us
        empty_at_us = max(self._empty_at_us, now_us)
        if now_us >= self._calm_at_us:
            if not self._crowd_us and self._stream.chance(0.06 * self._sim.noise):
                self._crowd_us = self._stream.between(1, SECOND)
            if self._crowd_us:
                empty_at_us = max(empty_at_us, now_us + self._capacity_us + self._crowd_us)
                self._crowd_us = 0
                self._calm_at_us = now_us + _CALM_US
        self._empty_at_us = empty_at_us + self._cost_us
        return self._empty_at_us - now_us <= self._capacity_us
