"""Hosts run detectors, and turn every way in which one can fail into an ungraded case."""

import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import msgspec

from faultyard.detectors import serve, usage
from faultyard.detectors.channel import STDERR_BYTES, Channel, Ended, Flooded
from faultyard.detectors.function import Failed, Function
from faultyard.detectors.process import ProcessChannel, python_command
from faultyard.detectors.reply import parse_reply, quote
from faultyard.detectors.spec import command_line, python_target
from faultyard.records.errors import InfrastructureError, InputError
from faultyard.records.finding import Finding
from faultyard.records.result import Answer

MAX_REPLY_BYTES = 4 << 20
IMPORT_TIMEOUT_S = 120.0
"""The least time that a Python detector gets to load, which may mean loading a model."""

_EXIT_GRACE_S = 2.0


class Host(ABC):
    """One detector, ready for cases. Drive each host from one thread at a time; any thread may close it."""

    name: str
    timeout_s: float

    @abstractmethod
    def detect(self, case_id: str, recording_json: bytes) -> Answer:
        """Ask about one recording. A failure of the detector is an answer, never an exception."""

    @abstractmethod
    def close(self) -> None:
        """Stop the detector."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_detector(spec: str | Callable[..., Any], *, timeout_s: float) -> Host:
    """Start the detector that `spec` names on this machine, or raise InputError."""
    if not isinstance(spec, str):
        return FunctionHost(spec, timeout_s)
    if spec.startswith("cmd:"):
        command = command_line(spec)
        return ChannelHost(spec, lambda: _start_process(spec, command), timeout_s)
    command = python_command(serve.__name__)
    return ChannelHost(
        spec, lambda: _start_process(spec, command), timeout_s, serve.Load(python_target(spec))
    )


def _start_process(spec: str, command: list[str]) -> Channel:
    try:
        return ProcessChannel(command)
    except OSError as error:
        raise InputError(
            f'detector "{spec}" cannot start: {error.strerror}; a script needs a #! line that names its '
            "interpreter, and LF line ends"
        ) from None


class ChannelHost(Host):
    """A detector in another program, started again after each failure.

    With a `load`, the program is `serve`, and is first told to load that Python function.
    """

    def __init__(
        self, name: str, start: Callable[[], Channel], timeout_s: float, load: serve.Load | None = None
    ) -> None:
        self.name = name
        self._start = start
        self.timeout_s = timeout_s
        self._load = load
        self._channel: Channel | None = None
        self._counted = ""
        self._busy = threading.Lock()
        self._closing = threading.Event()
        try:
            self._connect()
        except Failed as failure:
            kind = InfrastructureError if isinstance(failure, _Lost) else InputError
            raise kind(f'detector "{name}" {failure}\n{failure.details}'.rstrip()) from None
        except BaseException:
            self._disconnect(0.0)
            raise

    def detect(self, case_id: str, recording_json: bytes) -> Answer:
        with self._busy:
            answer = self._answer(case_id, recording_json)
            counted, self._counted = self._counted, ""
            return Answer(answer.findings, answer.error, counted + answer.stderr)

    def close(self) -> None:
        self._closing.set()
        with self._busy:
            self._disconnect(_EXIT_GRACE_S)

    def _answer(self, case_id: str, recording_json: bytes) -> Answer:
        try:
            if self._closing.is_set():
                raise Failed("was stopped")
            channel = self._channel or self._connect()
            line = self._ask(channel, recording_json, self.timeout_s)
            return Answer(_findings(case_id, line), None, channel.take_stderr())
        except Failed as failure:
            return Answer(None, str(failure), failure.details + self._disconnect(0.1))
        except (InputError, InfrastructureError) as error:
            return Answer(None, f"could not be restarted: {error}")
        except BaseException:
            self._disconnect(0.0)
            raise

    def _connect(self) -> Channel:
        channel = self._channel = self._start()
        if self._load is not None:
            line = self._ask(channel, msgspec.json.encode(self._load), max(self.timeout_s, IMPORT_TIMEOUT_S))
            if line != serve.READY:
                raise Failed(f"wrote {quote(line)} as Python started", self._disconnect(0.0))
        return channel

    def _disconnect(self, grace_s: float) -> str:
        channel, self._channel = self._channel, None
        return channel.close(grace_s).stderr if channel else ""

    def _ask(self, channel: Channel, request: bytes, timeout_s: float) -> bytes:
        """One line there and one back. On Failed, the program is gone."""
        channel.send(request if request.endswith(b"\n") else request + b"\n")
        try:
            line = channel.read_line(timeout_s, MAX_REPLY_BYTES, self._closing)
            if self._load is not None and line.startswith(usage.MARK.encode()):
                self._counted += line[:STDERR_BYTES].decode(errors="replace") + "\n"
                line = channel.read_line(_EXIT_GRACE_S, MAX_REPLY_BYTES, self._closing)
        except TimeoutError:
            if self._closing.is_set():
                raise Failed("was stopped", self._disconnect(0.0)) from None
            fix = "" if self._load else "end each answer with a newline and flush stdout, or "
            self._channel = None
            ending = channel.close()
            problem = f"gave no answer within {timeout_s:g} s, and {ending.how}; {fix}raise --timeout"
            raise _Lost(problem, ending.stderr) from None
        except Flooded:
            problem = f"wrote a line of over {MAX_REPLY_BYTES >> 20} MiB: {quote(bytes(channel.received))}"
            raise Failed(f"{problem}; answer with one short line", self._disconnect(0.0)) from None
        except Ended:
            self._channel = None
            ending = channel.close(_EXIT_GRACE_S)
            kind = _Lost if ending.killed else Failed
            raise kind(f"gave no answer: it {ending.how}", ending.stderr) from None
        if self._load is not None and line.startswith(serve.FAILED):
            raise Failed(line[1:].decode(errors="replace"), self._disconnect(_EXIT_GRACE_S))
        return line


class _Lost(Failed):
    """The program hung or was killed, which is a failure to run and not bad input."""


class FunctionHost(Host):
    """A function in this process. It runs on a thread, which cannot be killed: one that hangs is left."""

    def __init__(self, detect: Callable[..., Any], timeout_s: float) -> None:
        if not callable(detect):
            raise InputError(f"a detector is a function or a name, not {type(detect).__name__}")
        self.name = getattr(detect, "__name__", type(detect).__name__)
        self._detect = detect
        self.timeout_s = timeout_s
        self._start()

    def detect(self, case_id: str, recording_json: bytes) -> Answer:
        self._requests.put(recording_json)
        try:
            reply = self._replies.get(timeout=min(self.timeout_s, threading.TIMEOUT_MAX))
            if isinstance(reply, Failed):
                raise reply
            return Answer(_findings(case_id, reply))
        except Failed as failure:
            return Answer(None, str(failure), failure.details[-STDERR_BYTES:])
        except queue.Empty:
            self.close()
            self._start()
            return Answer(None, f"gave no answer within {self.timeout_s:g} s; raise the timeout")

    def close(self) -> None:
        self._requests.put(None)
        self._replies.put(Failed("was stopped"))

    def _start(self) -> None:
        requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        replies: queue.SimpleQueue[bytes | Failed] = queue.SimpleQueue()
        self._requests, self._replies = requests, replies

        def work() -> None:
            function = Function(self._detect)
            while (recording_json := requests.get()) is not None:
                try:
                    replies.put(function.answer(recording_json))
                except Failed as failure:
                    replies.put(failure)
            function.close()

        threading.Thread(target=work, name=f"detector {self.name}", daemon=True).start()


def _findings(case_id: str, line: bytes) -> list[Finding]:
    try:
        answered_id, findings = parse_reply(line)
    except ValueError as error:
        raise Failed(f"answered nonsense: {error}") from None
    if answered_id != case_id:
        raise Failed(
            f'answered {quote(line)} when asked about "{case_id}"; '
            "write exactly one line for each recording, with that recording's id"
        )
    return findings
