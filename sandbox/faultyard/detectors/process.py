"""A channel to a local process, which dies with all its children when we close it or die ourselves."""

import contextlib
import fcntl
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from selectors import EVENT_READ, EVENT_WRITE
from typing import IO

from faultyard.detectors.channel import Channel, Ending, advance

SECRET = "FAULTYARD_SEALED_SEED"
"""The variable that holds a sealed run's seed. No child inherits it."""

_PIPE_BYTES = 1 << 20

# The guard leads the program's process group. Its stdin closes however this process ends, SIGKILL too.
_GUARD = ["/bin/sh", "-c", "read _; kill -s KILL 0"]


class ProcessChannel(Channel):
    """Starts `command`, or raises OSError."""

    def __init__(self, command: Sequence[str]) -> None:
        super().__init__()
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        env = {name: value for name, value in os.environ.items() if name != SECRET}
        self._guard = subprocess.Popen(
            _GUARD, stdin=pipe, stdout=nowhere, stderr=nowhere, process_group=0, env=env
        )
        try:
            self._process = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
                process_group=self._guard.pid,
                env=env,
            )
        except BaseException:
            self._guard.communicate()
            raise
        self._stdin = _prepared(self._process.stdin)
        self._stdout = _prepared(self._process.stdout)
        self._errors = _prepared(self._process.stderr)

    def watched(self) -> dict[int, int]:
        watched = {pipe.fileno(): EVENT_READ for pipe in (self._stdout, self._errors) if not pipe.closed}
        if self._unsent and not self._stdin.closed:
            watched[self._stdin.fileno()] = EVENT_WRITE
        return watched

    def pump(self) -> None:
        if self._unsent and not self._stdin.closed:
            try:
                del self._unsent[: os.write(self._stdin.fileno(), self._unsent)]
            except BlockingIOError:
                pass
            except BrokenPipeError:
                self._stdin.close()
        exited = self._process.poll() is not None
        output = _read(self._stdout)
        self.received += output
        self._keep_stderr(_read(self._errors))
        self.ended = self._stdout.closed or (exited and not output)

    def close(self, grace_s: float = 0.0) -> Ending:
        self._stdin.close()
        deadline = time.monotonic() + grace_s
        try:
            while self._process.poll() is None and time.monotonic() < deadline:
                self.received.clear()
                advance([self], 0.005)
        finally:
            status = self._process.poll()
            if self._guard.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._guard.pid, signal.SIGKILL)
                self._guard.communicate()
            self._process.kill()  # It may have left its group.
            self._process.wait()
            self._keep_stderr(_read(self._errors))
            self._stdout.close()
            self._errors.close()
        return Ending(_describe(status), self.take_stderr(), killed=status == -signal.SIGKILL)


def python_command(module: str) -> list[str]:
    """The command that calls `module.main()` in a new interpreter with this one's import path."""
    start = f"import json, sys; sys.path[:] = json.loads(sys.argv.pop()); import {module}; {module}.main()"
    return [sys.executable, "-P", "-u", "-c", start, json.dumps([os.fspath(entry) for entry in sys.path])]


def claim_streams() -> tuple[IO[bytes], IO[bytes]]:
    """In a child: take stdin and stdout for the protocol, so that no print or subprocess can touch them."""
    requests, replies = os.fdopen(os.dup(0), "rb", 1 << 16), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies


def _prepared(pipe: IO[bytes] | None) -> IO[bytes]:
    assert pipe is not None
    os.set_blocking(pipe.fileno(), False)
    if sys.platform == "linux":
        # A wide pipe lets a worker go on while its results wait. The kernel rations them.
        with contextlib.suppress(PermissionError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return pipe


def _read(pipe: IO[bytes]) -> bytes:
    if pipe.closed:
        return b""
    try:
        data = os.read(pipe.fileno(), _PIPE_BYTES)
    except BlockingIOError:
        return b""
    if not data:
        pipe.close()
    return data


def _describe(status: int | None) -> str:
    if status is None:
        return "was stopped while still running"
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
