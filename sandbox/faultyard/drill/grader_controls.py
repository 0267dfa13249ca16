"""Answers whose verdict is known: valid reorderings, which must pass, and wrong values, which must fail."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from faultyard.sim.streams import Stream

_NAMES = ("Amara", "Chloé", "Dmitri", "Jürgen", "Mei", "Søren")
_GOODS = ("kettle", "lamp", "router", "saddle", "tent", "toaster")
_ROUNDS = 3


class Control(NamedTuple):
    what: str
    answer: str
    expected: str
    valid: bool


def controls(stream: Stream) -> list[Control]:
    """In random order, so that no grader can pass by counting its calls."""
    made = [control for _ in range(_ROUNDS) for control in _round(stream)]
    return stream.sample(made, len(made))


def _round(stream: Stream) -> Iterator[Control]:
    paid, refund = stream.between(500, 900), 10 * stream.between(1, 4) + stream.between(5, 9)
    customer = {"name": stream.pick(_NAMES), "id": f"u-{stream.token()}"}
    items = [{"item": item, "count": stream.between(1, 9)} for item in stream.sample(_GOODS, 2)]
    right = {"status": "partly refunded", "paid": paid, "refund": refund, "closed": True}
    right |= {"customer": customer, "items": items}
    expected = json.dumps(right, ensure_ascii=False)

    def valid(what: str, value: object, escaped: bool = False, gap: str = "") -> Control:
        text = json.dumps(value, ensure_ascii=escaped, separators=(f"{gap}, ", f"{gap}: "))
        return Control(what, text, expected, True)

    def wrong(what: str, value: object) -> Control:
        shuffled = _reversed(value) if stream.chance(0.5) else value
        return Control(what, json.dumps(shuffled, ensure_ascii=False), expected, False)

    yield valid("the same text", right)
    yield valid("fields in another order", dict(reversed(right.items())))
    yield valid("nested fields in another order", _reversed(right))
    yield valid("other spacing and escapes", right, escaped=True, gap=" ")
    yield wrong("another number", right | {"paid": paid + stream.between(1, 9)})
    yield wrong("two digits swapped", right | {"refund": int(str(refund)[::-1])})
    yield wrong("two values swapped", right | {"paid": refund, "refund": paid})
    yield wrong("a wrong nested value", right | {"customer": customer | {"id": f"u-{stream.token()}"}})
    yield wrong("a space lost from a value", right | {"status": "partlyrefunded"})
    yield wrong("a missing field", {key: value for key, value in right.items() if key != "refund"})
    yield wrong("an extra field", right | {"voucher": refund})
    yield wrong("a missing item", right | {"items": items[:1]})
    yield wrong("a number as text", right | {"paid": str(paid)})
    yield wrong("1 in place of true", right | {"closed": 1})
    yield Control("cut short", expected[: stream.between(20, 60)], expected, False)


def _reversed(value: object) -> object:
    if isinstance(value, dict):
        return {key: _reversed(item) for key, item in reversed(value.items())}
    return [_reversed(item) for item in value] if isinstance(value, list) else value
