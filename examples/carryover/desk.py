"""A support desk on LangGraph. One `Desk` lives in one worker process."""

import fcntl
import json
import operator
import sqlite3
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypedDict

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send
from openai import RateLimitError
from shop import Shop
from telemetry import TracedSaver, declare

ROUTES = {"question": "answer", "status": "track", "refund": "refund", "address": "readdress"}


@dataclass(frozen=True)
class Settings:
    """Healthy by default."""

    indexes: str = "changed"
    idempotency_key: str = "ticket"
    locks_threads: bool = True
    max_concurrency: int = 3
    routes: tuple[str, ...] = tuple(ROUTES)


class State(TypedDict, total=False):
    ticket: str
    text: str
    intent: str
    orders: list[str]
    outcome: str
    summaries: Annotated[list[str], operator.add]
    replies: Annotated[dict[str, str], operator.or_]


class Policies(BaseRetriever):
    shop: Shop

    def _get_relevant_documents(self, query: str) -> list[Document]:
        return [Document(text, id=id) for id, text in self.shop.search(query)]


@tool
def update_document(id: str, text: str, config: RunnableConfig) -> dict:
    """Replace the text of a policy."""
    config["configurable"]["shop"].write(id, text)
    return {"id": id, "saved": True}


@tool
def track_order(order_id: str, config: RunnableConfig) -> dict:
    """Ask the carrier where an order is."""
    config["configurable"]["reached"]("carrier")
    return {"order_id": order_id, "status": "in transit"}


@tool
def issue_refund(order_id: str, config: RunnableConfig) -> dict:
    """Pay an order back."""
    given = config["configurable"]
    return {"refund_id": given["shop"].refund(given["idempotency_key"], order_id)}


@tool
def change_address(order_id: str, address: str, config: RunnableConfig) -> dict:
    """Send an order somewhere else."""
    config["configurable"]["shop"].query("INSERT OR REPLACE INTO addresses VALUES (?, ?)", order_id, address)
    return {"order_id": order_id, "changed": True}


class Desk:
    def __init__(self, folder: Path, settings: Settings, model: ChatOpenAI) -> None:
        self.reached: Callable[[str], None] = lambda point: None
        """Called at the points where the outside world can slow this worker down or kill it."""
        self.shop = Shop(folder)
        self._folder, self._settings, self._model = folder, settings, model
        self._worker = uuid.uuid4().hex
        self._routes = {intent: ROUTES[intent] for intent in settings.routes}
        builder = StateGraph(State)
        for node in (self.triage, self.answer, self.track, self.refund, self.readdress, self.summarise):
            builder.add_node(node)
            if node != self.triage:
                builder.add_edge(node.__name__, "reply")
        builder.add_node(self.reply)
        builder.add_edge(START, "triage")
        builder.add_conditional_edges("triage", self.route, [*self._routes.values(), "summarise", "reply"])
        builder.add_edge("reply", END)
        declare(builder)
        database = sqlite3.connect(folder / "checkpoints.db", timeout=30, check_same_thread=False)
        database.execute("PRAGMA synchronous = OFF")
        self._graph = builder.compile(TracedSaver(database), name="desk")

    def handle(self, thread: str, ticket: str, text: str | None) -> None:
        """Take a ticket to its end. Without `text`, go on from the thread's last checkpoint."""
        key = ticket if self._settings.idempotency_key == "ticket" else f"{self._worker}:{ticket}"
        given = {"thread_id": thread, "shop": self.shop, "reached": self.reached, "idempotency_key": key}
        config = {"configurable": given, "max_concurrency": self._settings.max_concurrency}
        with (self._folder / f"{thread}.lock").open("w") as lock:
            if self._settings.locks_threads:
                fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                self._graph.invoke(text and {"ticket": ticket, "text": text}, config, durability="sync")
            except RateLimitError:
                return  # The client has used up its retries, so the ticket goes unanswered.

    def edit(self, id: str, text: str) -> None:
        update_document.invoke({"id": id, "text": text}, {"configurable": {"shop": self.shop}})

    def triage(self, state: State) -> State:
        return json.loads(self._ask("Classify this ticket, as JSON.", state["text"])) | {"outcome": ""}

    def route(self, state: State) -> str | list[Send]:
        if state["intent"] == "digest":
            return [Send("summarise", {"text": order}) for order in state["orders"]]
        return self._routes.get(state["intent"], "reply")

    def answer(self, state: State) -> State:
        passages = [found.page_content for found in Policies(shop=self.shop).invoke(state["text"])]
        return {"outcome": self._ask("Answer from the passages.", "\n".join([*passages, state["text"]]))}

    def track(self, state: State) -> State:
        return {"outcome": f"It is {track_order.invoke({'order_id': state['orders'][0]})['status']}."}

    def refund(self, state: State) -> State:
        issue_refund.invoke({"order_id": state["orders"][0]})
        self.reached("refunded")
        return {"outcome": "The refund is on its way."}

    def readdress(self, state: State) -> State:
        change_address.invoke({"order_id": state["orders"][0], "address": state["text"].split(": ")[-1]})
        return {"outcome": "The address is changed."}

    def summarise(self, state: State) -> State:
        return {"summaries": [self._ask("Summarise this order.", state["text"])]}

    def reply(self, state: State) -> State:
        outcome = " ".join(state["summaries"]) if state["intent"] == "digest" else state["outcome"]
        return {"replies": {state["ticket"]: self._ask("Write to the customer.", outcome or "It is noted.")}}

    def _ask(self, instructions: str, message: str) -> str:
        return self._model.invoke([("system", instructions), ("user", message)]).content
