"""The shop's records in SQLite: its policies, their search index, its refunds and its addresses."""

import re
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

_SCHEMA = """
CREATE TABLE documents (id PRIMARY KEY, text);
CREATE VIRTUAL TABLE search USING fts5(id UNINDEXED, text);
CREATE TABLE refunds (key PRIMARY KEY, refund_id, order_id);
CREATE TABLE addresses (order_id PRIMARY KEY, address);
"""


class Shop:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "shop.db"

    def query(self, statement: str, *values: object) -> list[tuple]:
        with closing(sqlite3.connect(self._path, timeout=30, isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = OFF")
            return database.execute(statement, values).fetchall()

    def create(self, documents: dict[str, str]) -> None:
        for statement in _SCHEMA.strip().splitlines():
            self.query(statement)
        for id, text in documents.items():
            self.write(id, text)
        self.sync_index("changed")

    def write(self, id: str, text: str) -> None:
        self.query("INSERT OR REPLACE INTO documents VALUES (?, ?)", id, text)

    def sync_index(self, which: str) -> None:
        """Index the `changed` documents, or only the `new` ones, whose ids the index does not hold yet."""
        if which == "changed":
            self.query("DELETE FROM search WHERE (id, text) NOT IN (SELECT id, text FROM documents)")
        self.query("INSERT INTO search SELECT * FROM documents WHERE id NOT IN (SELECT id FROM search)")

    def search(self, question: str) -> list[tuple[str, str]]:
        words = " OR ".join(re.findall(r"[a-z]{4,}", question.lower()))
        return self.query("SELECT id, text FROM search WHERE search MATCH ? ORDER BY rank LIMIT 2", words)

    def refund(self, key: str, order_id: str) -> str:
        """A key that was seen before gets its first refund back."""
        refund_id = f"re_{uuid.uuid4().hex[:12]}"
        self.query("INSERT OR IGNORE INTO refunds VALUES (?, ?, ?)", key, refund_id, order_id)
        return self.query("SELECT refund_id FROM refunds WHERE key = ?", key)[0][0]
