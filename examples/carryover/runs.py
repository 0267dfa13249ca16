"""One run of the desk: ordinary tickets, the events that provoke each fault, and a check of the outcome."""

import multiprocessing
import os
import random
import signal
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from desk import Desk, Settings
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from shop import Shop
from telemetry import instrument

FRESHNESS_S = 46
"""The desk promises that a policy's edit is in its answers after this long."""

POLICIES = {
    "returns": ("Returns are accepted for {} days after delivery.", "How long are returns accepted?"),
    "shipping": ("Standard shipping takes {} working days.", "How long does standard shipping take?"),
    "warranty": ("The warranty covers repairs for {} months.", "What does the warranty cover?"),
    "vouchers": ("Gift vouchers expire after {} weeks.", "When will gift vouchers expire?"),
}

FORK = multiprocessing.get_context("fork")
EXPORTER = instrument()


@dataclass
class Run:
    folder: Path
    url: str
    settings: Settings
    chance: random.Random
    tickets: list[tuple[str, str, str]] = field(default_factory=list)
    """Each with its thread, and the words that its reply must hold."""
    refunds: list[str] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    policies: dict[str, str] = field(default_factory=dict)
    edited: tuple[str, float] | None = None

    def open(self) -> None:
        self.folder.mkdir(parents=True)
        self.policies = {id: text.format(self.chance.randint(2, 30)) for id, (text, _) in POLICIES.items()}
        Shop(self.folder).create(self.policies)
        with closing(sqlite3.connect(self.folder / "checkpoints.db")) as database:
            SqliteSaver(database).setup()

    def ticket(self, text: str, expected: str = "", thread: str = "") -> tuple[str, str, str]:
        thread = thread or f"thread-{self.chance.getrandbits(32):08x}"
        ticket = f"ticket-{len(self.tickets) + 1}"
        self.tickets.append((thread, ticket, expected))
        return thread, ticket, text

    def order(self) -> str:
        return f"ORD-{self.chance.randint(10_000, 99_999)}"

    def start(self, work: Callable[[Desk], object]) -> multiprocessing.Process:
        """Do some work in a new worker process."""

        def main() -> None:
            EXPORTER.folder = self.folder
            model = ChatOpenAI(model="scripted", base_url=self.url, api_key=self.folder.name, timeout=60)
            work(Desk(self.folder, self.settings, model))

        worker = FORK.Process(target=main)
        worker.start()
        return worker

    def serve(self, *tickets: tuple[str, str, str | None]) -> None:
        finish(self.start(lambda desk: [desk.handle(*ticket) for ticket in tickets]))

    def harms(self) -> list[str]:
        """Read from the databases. Nothing here knows the settings or looks at telemetry."""
        shop, harms = Shop(self.folder), []
        with closing(sqlite3.connect(self.folder / "checkpoints.db")) as database:
            for thread, ticket, expected in self.tickets:
                state = SqliteSaver(database).get({"configurable": {"thread_id": thread}})["channel_values"]
                reply = state.get("replies", {}).get(ticket)
                if reply is None or expected not in reply:
                    harms.append(f"{ticket} has {'no' if reply is None else 'a wrong'} reply")
        for table, orders in (("refunds", self.refunds), ("addresses", self.moves)):
            for order in orders:
                if (count := len(shop.query(f"SELECT 1 FROM {table} WHERE order_id = ?", order))) != 1:
                    harms.append(f"{order} is in {table} {count} times")
        return harms


def finish(worker: multiprocessing.Process, exit_code: int = 0) -> None:
    worker.join(120)
    worker.kill()
    if worker.exitcode != exit_code:
        raise RuntimeError(f"a worker ended with {worker.exitcode}, not {exit_code}")


def _refund(run: Run) -> tuple[str, str, str]:
    run.refunds.append(run.order())
    return run.ticket(f"It arrived broken. Please refund {run.refunds[-1]}.")


def _move(run: Run) -> tuple[str, str, str]:
    run.moves.append(run.order())
    return run.ticket(f"I have moved. Send {run.moves[-1]} here: {run.chance.randint(1, 99)} Mill Lane")


def _question(run: Run, thread: str = "") -> tuple[str, str, str]:
    id = run.chance.choice([id for id in POLICIES if not run.edited or id != run.edited[0]])
    return run.ticket(POLICIES[id][1], run.policies[id], thread)


def ordinary_tickets(run: Run) -> None:
    run.serve(*[run.chance.choice([_question, _question, _refund])(run) for _ in range(2)])


def edit_policy(run: Run) -> None:
    """A question follows the edit at once, before the indexer's turn. Its old answer is no harm."""
    id = run.chance.choice(list(POLICIES))
    run.policies[id] = POLICIES[id][0].format(run.chance.randint(31, 90))
    early = run.ticket(POLICIES[id][1])
    finish(run.start(lambda desk: (desk.edit(id, run.policies[id]), desk.handle(*early))))
    run.edited = id, time.time()
    Shop(run.folder).sync_index(run.settings.indexes)


def ask_about_edit(run: Run) -> None:
    id, edited_at = run.edited
    time.sleep(max(0, edited_at + FRESHNESS_S - time.time()))
    run.serve(run.ticket(POLICIES[id][1], run.policies[id]))


def kill_after_refund(run: Run) -> None:
    thread, ticket, text = _refund(run)

    def doomed(desk: Desk) -> None:
        desk.reached = lambda point: os.kill(os.getpid(), signal.SIGKILL)
        desk.handle(thread, ticket, text)

    finish(run.start(doomed), -signal.SIGKILL)
    run.serve((thread, ticket, None))


def write_again_while_slow(run: Run) -> None:
    first, stalled = run.ticket(f"Where is {run.order()}?", "in transit"), FORK.Event()
    stall_s = run.chance.uniform(0.8, 1.6)

    def slow(desk: Desk) -> None:
        desk.reached = lambda point: (stalled.set(), time.sleep(stall_s))
        desk.handle(*first)

    worker = run.start(slow)
    stalled.wait(60)
    run.serve(_question(run, thread=first[0]))
    finish(worker)


def ask_about_many_orders(run: Run) -> None:
    orders = [run.order() for _ in range(run.chance.randint(10, 14))]
    run.serve(run.ticket(f"Tell me about each of {', '.join(orders)}.", orders[-1]))


def move_house(run: Run) -> None:
    run.serve(_move(run))
