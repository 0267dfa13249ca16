"""A scripted model behind an OpenAI-compatible endpoint. It answers from its prompt, and has a quota."""

import json
import random
import re
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

QUOTA = 3
"""Calls in flight for one API key. One more is refused with a 429."""

_INTENTS = {"refund": "refund", "moved": "address", "Where is": "status", "each of": "digest"}


def reply_to(instructions: str, message: str) -> str:
    if instructions.startswith("Classify"):
        intent = next((intent for cue, intent in _INTENTS.items() if cue in message), "question")
        return json.dumps({"intent": intent, "orders": re.findall(r"ORD-\d+", message)})
    if instructions.startswith("Answer"):
        return message.splitlines()[0]
    if instructions.startswith("Summarise"):
        time.sleep(1)
        return f"Nothing is outstanding on {message}."
    return f"Thank you for writing. {message}"


class Provider(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.slots = defaultdict(lambda: threading.Semaphore(QUOTA))
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"


class _Handler(BaseHTTPRequestHandler):
    server: Provider

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        instructions, message = (turn["content"] for turn in request["messages"])
        with self.server.lock:
            slots = self.server.slots[self.headers["Authorization"]]
        # Now and then a first try is refused for no fault of the caller's, as on a shared service.
        unlucky = self.headers["x-stainless-retry-count"] == "0" and random.random() < 0.03
        if unlucky or not slots.acquire(blocking=False):
            self._send(429, {"error": {"message": "Rate limit reached.", "code": "rate_limit_exceeded"}})
            return
        try:
            text = reply_to(instructions, message)
        finally:
            slots.release()
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        given, written = len(instructions + message) // 4, len(text) // 4
        usage = {"prompt_tokens": given, "completion_tokens": written, "total_tokens": given + written}
        identity = {"id": f"chatcmpl-{time.time_ns()}", "object": "chat.completion", "created": 0}
        self._send(200, {**identity, "model": request["model"], "choices": [choice], "usage": usage})

    def _send(self, status: int, body: dict) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass
