"""A small KGP client. Each test appends its own lines, and then `connect(think)`."""

import os
import socket
import sys
import time


def lowest(row, send):
    send(f"move {1 + next(at for at, stones in enumerate(row) if stones)}")
    send("yield")


def connect(think=lowest, greeting="mode freeplay"):
    """Calls `think(own pits, send)` for each state. Like FAU's clients, it outlives `goodbye`."""
    link = socket.create_connection((os.environ["KGP_HOST"], int(os.environ["KGP_PORT"])))
    for line in link.makefile():
        sys.stderr.write("heard " + line)
        number, *words = line.split()

        def send(text, number=number):
            link.sendall(f"1@{number} {text}\r\n".encode())

        if words[:1] == ["kgp"]:
            link.sendall(f"{greeting}\r\n".encode())
        elif words[:1] == ["state"]:
            pits, _, _, *rows = map(int, words[1].strip("<>").split(","))
            think(rows[:pits], send)
    time.sleep(60)
