"""The standard streams of another program, whether a local process or a container."""

import selectors
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

STDERR_BYTES = 8192
"""How much of the end of a program's stderr is kept."""

_LOOK_AGAIN_S = 0.1


@dataclass(frozen=True)
class Ending:
    """How a program ended, worded to follow its name, and the last of its stderr."""

    how: str
    stderr: str
    killed: bool = False
    """Whether something outside the program ended it, such as a memory limit."""


class Ended(Exception):
    """The program closed its stdout before it finished a line."""


class Flooded(Exception):
    """The program wrote a longer line than its reader accepts."""


class Channel(ABC):
    """A running program. Nothing here blocks without a deadline, whatever the program does."""

    def __init__(self) -> None:
        self.received = bytearray()
        self.ended = False
        self._unsent = bytearray()
        self._stderr = b""

    @abstractmethod
    def watched(self) -> dict[int, int]:
        """The descriptors on which `pump` could make progress, each with its selector events."""

    @abstractmethod
    def pump(self) -> None:
        """Move a bounded number of bytes each way without blocking, and set `ended` at the end of stdout."""

    @abstractmethod
    def close(self, grace_s: float = 0.0) -> Ending:
        """Close stdin, give the program `grace_s` to exit, then destroy it and all that it started."""

    def send(self, data: bytes) -> None:
        """Queue `data` for stdin."""
        self._unsent += data
        self.pump()

    def read_line(self, timeout_s: float, limit_bytes: int, stop: threading.Event) -> bytes:
        """The next line that is not blank. Raises Ended, Flooded or (also on `stop`) TimeoutError."""
        deadline = time.monotonic() + timeout_s
        while True:
            if self.received[:1].isspace():
                self.received = self.received.lstrip()
            end = self.received.find(b"\n", 0, limit_bytes + 1)
            if end < 0 and len(self.received) > limit_bytes:
                raise Flooded
            if end < 0 and self.ended:
                if not self.received:
                    raise Ended
                end = len(self.received)
            if end >= 0:
                line = bytes(self.received[:end])
                del self.received[: end + 1]
                return line
            if time.monotonic() >= deadline or stop.is_set():
                raise TimeoutError
            advance([self], deadline - time.monotonic())

    def take_stderr(self) -> str:
        """The end of what the program wrote to stderr since the last call."""
        kept, self._stderr = self._stderr, b""
        return kept.decode(errors="replace")

    def _keep_stderr(self, data: bytes | bytearray) -> None:
        self._stderr = (self._stderr + data[-STDERR_BYTES:])[-STDERR_BYTES:]


def advance(channels: Iterable[Channel], timeout_s: float) -> None:
    """Wait a short while, and at most `timeout_s`, for any of `channels` to be ready, and pump them."""
    channels = list(channels)
    with selectors.PollSelector() as selector:
        for channel in channels:
            for descriptor, events in channel.watched().items():
                selector.register(descriptor, events, channel)
        ready = {key.data for key, _ in selector.select(min(timeout_s, _LOOK_AGAIN_S))}
    # Not every ending wakes the selector: a dead program's child may still hold its pipes.
    for channel in ready or channels:
        channel.pump()
