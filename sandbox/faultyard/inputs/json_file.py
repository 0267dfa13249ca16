"""Reads the JSON documents that Faultyard itself wrote, after users have kept and moved them."""

from pathlib import Path
from typing import TypeVar

import msgspec

from faultyard.records.errors import InputError, check_format

T = TypeVar("T")

MAX_BYTES = 1 << 30


class _Versioned(msgspec.Struct):
    format: object = None


def read_document(path: Path, kind: type[T], newest: int, what: str) -> T:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: is larger than {MAX_BYTES >> 30} GiB; is it {what}?")
        text = path.read_text("utf-8-sig")
        check_format(msgspec.json.decode(text, type=_Versioned).format, newest, path)
        return msgspec.json.decode(text, type=kind)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: is not {what} ({error}); write it again with Faultyard") from None
