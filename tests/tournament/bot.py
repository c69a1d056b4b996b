"""A bot for these tests, which plays the first legal move. Its arguments are habits, some with `=VALUE`."""

import os
import sys
import time

habits = dict(word.partition("=")[::2] for word in sys.argv[1:])
legal, seat = [], ""


def note(text):
    if "notes" in habits:
        with open(habits["notes"], "a") as file:
            print(text, file=file)


def genmove():
    note(f"move {os.getpid()}")
    if "crash" in habits:
        sys.exit("I give up")
    if "wait" in habits and habits.get("seat", seat) == seat:
        note(f"waiting {os.getpid()} {os.getppid()}")
        while not os.path.exists(habits["wait"]):
            time.sleep(0.02)
    time.sleep(float(habits.get("slow", 0)))
    if "resign" in habits:
        return "resign"
    return f"{legal[0]}\n{os.getcwd()} {os.environ.get('COLOUR')}" if "tell" in habits else legal[0]


note(f"start {os.getpid()}")
for line in sys.stdin:
    number, name, *arguments = line.split()
    mark, text = "=", ""
    if name == "list_commands":
        text = "new_game\nset_seat\nset_legal_moves\ngenmove"
    elif name == "new_game" and "decline" in habits:
        mark, text = "?", "not today"
    elif name == "set_seat":
        seat = arguments[0]
    elif name == "set_legal_moves":
        legal = arguments
    elif name == "genmove":
        text = genmove()
    print(f"{mark}{number} {text}\n", flush=True)
