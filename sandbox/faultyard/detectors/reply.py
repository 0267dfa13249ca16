"""One findings line, as a detector answers it and as a findings file holds it."""

import msgspec

from faultyard.records.finding import Finding

_QUOTED_BYTES = 160
_SHAPE = 'write {"id": "<the recording\'s id>", "findings": [{"label": "state"}]}, with [] for no findings'


class _Reply(msgspec.Struct):
    id: str
    findings: list[Finding | str]


_decoder = msgspec.json.Decoder(_Reply)


def parse_reply(line: bytes) -> tuple[str, list[Finding]]:
    """The case id and the findings on one line. A ValueError quotes the line and gives the fix."""
    try:
        reply = _decoder.decode(line.decode("utf-8-sig"))
    except msgspec.ValidationError as error:
        problem = f"is not a findings line ({error}); {_SHAPE}"
    except msgspec.DecodeError:
        problem = "is not JSON; write one whole JSON object per line, and send logs to stderr"
    except UnicodeDecodeError:
        problem = "is not UTF-8; write it as UTF-8"
    except RecursionError:
        problem = f"is nested too deeply; {_SHAPE}"
    else:
        return reply.id, [Finding(item) if isinstance(item, str) else item for item in reply.findings]
    raise ValueError(f"{quote(line)} {problem}")


def quote(line: bytes) -> str:
    """The start of `line`, with control characters escaped so that it is safe to show."""
    line = line.strip()
    return repr(line[:_QUOTED_BYTES].decode(errors="replace")) + ("..." if len(line) > _QUOTED_BYTES else "")
