"""The least that a span can cost on SimPy: one timeout, one slotted span with six attributes, and orjson.

python tests/benchmarks/floor.py SECONDS    # prints spans per CPU second
"""

import sys
import time
from dataclasses import dataclass

import orjson
import simpy

SPANS_PER_RUN = 60


@dataclass(slots=True)
class Span:
    span_id: int
    name: str
    start_us: int
    end_us: int
    attributes: dict[str, object]


def agent(clock: simpy.Environment, spans: list[Span]):
    for step in range(SPANS_PER_RUN):
        start_us = clock.now
        yield clock.timeout(1000)
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "simulated",
            "gen_ai.request.model": "reader",
            "gen_ai.conversation.id": "c-1",
            "gen_ai.usage.input_tokens": 100 + step,
            "gen_ai.usage.output_tokens": step,
        }
        spans.append(Span(step, "chat reader", start_us, clock.now, attributes))


def one_run() -> bytes:
    clock, spans = simpy.Environment(), []
    clock.process(agent(clock, spans))
    clock.run()
    # orjson writes dicts much faster than slotted objects, and a slow floor would flatter the simulator.
    return orjson.dumps(
        [
            {
                "span_id": s.span_id,
                "name": s.name,
                "start_us": s.start_us,
                "end_us": s.end_us,
                "attributes": s.attributes,
            }
            for s in spans
        ]
    )


def spans_per_cpu_second(seconds: float) -> float:
    spans_per_run = len(orjson.loads(one_run()))
    runs, started = 0, time.process_time()
    while (spent := time.process_time() - started) < seconds:
        for _ in range(100):
            one_run()
        runs += 100
    return runs * spans_per_run / spent


if __name__ == "__main__":
    print(spans_per_cpu_second(float(sys.argv[1])))
