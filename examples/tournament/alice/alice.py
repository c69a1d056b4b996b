"""A bot that knows no rules, and needs no library: it plays any legal move."""

import random
import sys

legal = []
for line in sys.stdin:
    number, command, *arguments = line.split()
    answer = ""
    if command == "list_commands":
        answer = "set_legal_moves\ngenmove"
    elif command == "set_legal_moves":
        legal = arguments
    elif command == "genmove":
        answer = random.choice(legal)
    print(f"={number} {answer}\n", flush=True)
