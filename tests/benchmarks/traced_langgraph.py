"""The other way to get agent traces: LangGraph with a fake model, a checkpointer and OpenInference.

    python tests/benchmarks/traced_langgraph.py SECONDS    # prints spans per CPU second

Three nodes give seven spans a request. Imports and warming up are not timed, and no span is serialised.
"""

import sys
import time
from itertools import count

from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

NODES = ("plan", "answer", "check")
REQUESTS_PER_RUN = 10


def spans_per_cpu_second(seconds: float) -> float:
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    LangChainInstrumentor().instrument(tracer_provider=provider)
    model = FakeListChatModel(responses=["Look up the order.", "It ships today.", "That is right."])

    def ask(state: MessagesState) -> dict:
        return {"messages": [model.invoke(state["messages"])]}

    graph = StateGraph(MessagesState).add_sequence([(name, ask) for name in NODES]).add_edge(START, NODES[0])
    saver, threads = InMemorySaver(), map(str, count())
    application = graph.compile(checkpointer=saver)

    def one_run() -> int:
        for _ in range(REQUESTS_PER_RUN):
            thread = next(threads)
            application.invoke({"messages": ["Where is my order?"]}, {"configurable": {"thread_id": thread}})
            saver.delete_thread(thread)
        spans = len(exporter.get_finished_spans())
        exporter.clear()
        return spans

    assert one_run() == REQUESTS_PER_RUN * (1 + 2 * len(NODES))
    spans, started = 0, time.process_time()
    while (spent := time.process_time() - started) < seconds:
        spans += one_run()
    return spans / spent


if __name__ == "__main__":
    print(spans_per_cpu_second(float(sys.argv[1])))
