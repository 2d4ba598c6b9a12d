"""What the bots of these tests share. Each test appends its own lines, and then `play()`."""

import errno
import json
import os
import sys
import time


def report(name, value):
    print("REPORT", json.dumps([name, value]), file=sys.stderr, flush=True)


def attempt(name, action):
    """Reports "done", or the name of the error."""
    try:
        action()
        report(name, "done")
    except OSError as error:
        report(name, errno.errorcode.get(error.errno, str(error)))


def read(path):
    with open(path, "rb") as file:
        return file.read()


def write(path, size=1):
    with open(path, "wb") as file:
        file.write(b"x" * size)


def child(work):
    """Forks a child that ends after its work, and returns its id."""
    pid = os.fork()
    if pid == 0:
        try:
            work()
        finally:
            os._exit(0)
    return pid


def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def play(first_turn=None, each_turn=lambda: None):
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            print('{"type":"ready"}', flush=True)
        elif message["type"] == "turn":
            if first_turn:
                first_turn()
            first_turn = None
            each_turn()
            move = {"type": "move", "turn_id": message["turn_id"], "pit": message["legal"][0]}
            print(json.dumps(move), flush=True)
