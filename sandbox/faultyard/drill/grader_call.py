"""Runs in a process of its own, and passes the learner's grader off as a detector, whose host limits it."""

import runpy
from collections.abc import Callable
from functools import cache

from faultyard.records.recording import Recording


@cache
def _grader(path: str) -> Callable[[str, str], object]:
    grade: Callable[[str, str], object] | None = runpy.run_path(path).get("grade")
    if not callable(grade):
        raise NameError("the file has no function grade(answer, expected)")
    return grade


def detect(recording: Recording) -> str:
    given = recording.spans[0].attributes
    verdict = _grader(given["path"])(given["answer"], given["expected"])
    if not isinstance(verdict, bool):
        raise TypeError(f"grade returned {verdict!r:.60}; return True or False")
    return "pass" if verdict else "fail"
