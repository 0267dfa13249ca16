"""Calling a Python detector, and turning whatever it returns into a findings line."""

import inspect
import reprlib
import traceback
from collections.abc import AsyncIterable, Callable, Iterable, Mapping
from enum import Enum
from itertools import islice
from typing import TYPE_CHECKING, Any, SupportsFloat

import msgspec

from faultyard.records.finding import Finding
from faultyard.records.recording import Recording

if TYPE_CHECKING:
    import asyncio

MAX_FINDINGS = 10_000
_ONE = (Finding, str, Enum, Mapping)
_CALLERS = (__name__, "faultyard.detectors.serve", "importlib", "_frozen_importlib", "asyncio")
_SHAPES = "return findings, labels, one of either, or None"

_decoder = msgspec.json.Decoder(Recording)


class Failed(Exception):
    """The detector gave no findings. The message follows its name; `details` is for its stderr."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class Factory:
    """Makes a detector once, as it loads, so that bad settings stop a run before its first case."""

    def __init__(self, make: Callable[[], Callable[[Recording], object]]) -> None:
        self.make = make


class Function:
    """A detector function. An async one keeps one event loop, which its clients may be bound to."""

    def __init__(self, detect: Callable[[Recording], object]) -> None:
        self._detect = detect
        self._runner: asyncio.Runner | None = None

    def answer(self, recording_json: bytes) -> bytes:
        """The findings line for one recording. Raises Failed."""
        try:
            recording = _decoder.decode(recording_json)
            case_id = recording.id
            result = self._detect(recording)
            if inspect.isawaitable(result) or isinstance(result, AsyncIterable):
                result = self._await(result)
            findings = _as_findings(result)
        except Failed:
            raise
        except BaseException as error:
            raise Failed(f"raised {summary(error)}", trace(error)) from None
        try:
            return msgspec.json.encode({"id": case_id, "findings": findings}, enc_hook=_plain)
        except (TypeError, ValueError, RecursionError) as error:
            raise Failed(f"returned a finding that is not text and numbers ({error})") from None

    def close(self) -> None:
        if self._runner is not None:
            self._runner.close()

    def _await(self, pending: Any) -> object:
        import asyncio  # Slow to import, and few detectors need it.

        async def collect() -> object:
            if not isinstance(pending, AsyncIterable):
                return await pending
            items = []
            async for item in pending:
                items.append(item)
                if len(items) > MAX_FINDINGS:
                    break
            return items

        self._runner = self._runner or asyncio.Runner()
        return self._runner.run(collect())


def summary(error: BaseException) -> str:
    """An exception's type and message, on one short line."""
    message = " ".join(str(error)[:500].split())
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def trace(error: BaseException) -> str:
    """The traceback of `error`, from where the detector's own code begins."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith(_CALLERS):
        frames = frames.tb_next
    if frames is None and not isinstance(error, SyntaxError):
        return ""
    return "".join(traceback.format_exception(type(error), error, frames))


def _as_findings(result: object) -> list[object]:
    if result is None:
        return []
    if isinstance(result, _ONE):
        return [result]
    if isinstance(result, bytes) or not isinstance(result, Iterable):
        raise Failed(f"returned {reprlib.repr(result)}; {_SHAPES}")
    findings = list(islice(result, MAX_FINDINGS + 1))
    if len(findings) > MAX_FINDINGS:
        raise Failed(f"returned more than {MAX_FINDINGS:,} findings for one case")
    for item in findings:
        if not isinstance(item, _ONE):
            raise Failed(f"returned {reprlib.repr(item)} among its findings; {_SHAPES}")
    if isinstance(result, set | frozenset):
        findings.sort(key=repr)  # Order can affect the score, and a set's differs in each process.
    return findings


def _plain(value: object) -> object:
    """Classifiers hand out NumPy's strings and numbers, which mean the same as Python's."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, SupportsFloat):
        return float(value)
    raise TypeError(reprlib.repr(value))
