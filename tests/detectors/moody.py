"""A detector that behaves as the recording's id tells it to: as a function, and as a program."""

import json
import os
import subprocess
import sys
import time


def act(mood):
    if mood == "raise":
        raise RuntimeError("the dam broke")
    if mood == "exit":
        print("last words", file=sys.stderr, flush=True)
        sys.exit(7)
    if mood == "die":
        print("last words", file=sys.stderr, flush=True)
        os._exit(7)
    if mood == "hang":
        print("thinking", file=sys.stderr, flush=True)
        time.sleep(60)
    if mood == "chatter":
        sys.stderr.write("x" * 3_000_000 + "the end")
        sys.stderr.flush()
    while mood == "flood-stderr":
        os.write(2, b"x" * 65536)
    while mood == "flood-stdout":
        os.write(1, b"x" * 65536)
    while mood == "flood-blank-lines":
        os.write(1, b"\n" * 65536)
    if mood == "nonsense":
        return [42]
    if mood == "spawn":
        return [str(subprocess.Popen(["sleep", "60"]).pid)]
    return [{"label": "state", "span_id": "s1", "confidence": 0.5, "reason": "caf\u00e9\nline"}]


def detect(recording):
    return act(recording.id)


if __name__ == "__main__":
    for line in sys.stdin:
        mood = json.loads(line)["id"]
        if mood == "log":
            print("\x1b[2JLoading model...")
        print(json.dumps({"id": "other" if mood == "wrong-id" else mood, "findings": act(mood)}), flush=True)
        if mood == "go-deaf":
            time.sleep(60)
