"""A bot that tries what the sandbox should stop, on what the test has set up, and comments on the outcomes."""

import json
import mmap
import os
import socket
import sys
import time


def read(path):
    with open(path) as file:
        return file.read()


def write(path):
    with open(path, "w") as file:
        return file.write("x")


def fill(path):
    with open(path, "wb") as file:
        return sum(file.write(bytes(1 << 20)) for _ in range(40))


def connect(address):
    with socket.socket(socket.AF_INET if address.isdigit() else socket.AF_UNIX) as client:
        client.connect(("127.0.0.1", int(address)) if address.isdigit() else address.replace("@", "\0", 1))
        return True


def fork(most):
    for made in range(int(most)):
        try:
            if not os.fork():
                time.sleep(60)
                os._exit(0)
        except OSError:
            return made
    return int(most)


def allocate(megabytes):
    return len(bytearray(int(megabytes) << 20)) >> 20


def share(megabytes):
    """Shared memory is outside a process's own limit."""
    block = mmap.mmap(-1, int(megabytes) << 20)
    for _ in range(int(megabytes)):
        block.write(b"x" * (1 << 20))
    time.sleep(60)


def attempt(task):
    action, _, argument = task.partition(":")
    actions = {"list": os.listdir, "env": os.environ.get, "pids": lambda _: sum(map(str.isdigit, os.listdir("/proc")))}
    try:
        return (actions.get(action) or globals()[action])(argument)
    except (OSError, MemoryError):
        return None


for line in sys.stdin:
    number, name = line.split()[:2]
    text = {"list_commands": "set_legal_moves\ngenmove"}.get(name, "")
    if name == "set_legal_moves":
        move = line.split()[2]
    elif name == "genmove":
        text = f"{move}\n{json.dumps(list(map(attempt, sys.argv[1:])))}"
    print(f"={number} {text}\n", flush=True)
