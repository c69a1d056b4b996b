"""A bot for the viewer's tests: `bot.py talk COMMENT`, `bot.py blunder N MOVE` or `bot.py gate FILE`.

`blunder` answers its Nth decision with MOVE. `gate` makes as many moves as FILE has bytes, and waits for more.
"""

import os
import random
import sys
import time

mode, *arguments = sys.argv[1:]
choose, legal, asked = random.Random(1).choice, [], 0
for line in sys.stdin:
    number, command, *words = line.split()
    reply = ""
    if command == "list_commands":
        reply = "set_legal_moves\ngenmove"
    elif command == "set_legal_moves":
        legal = [move for move in words if move != "stop"] or words
    elif command == "genmove":
        asked += 1
        reply = choose(legal)
        if mode == "talk":
            reply += f"\n{arguments[0]}"
        elif mode == "blunder" and asked == int(arguments[0]):
            reply = arguments[1]
        elif mode == "gate":
            parent = os.getppid()
            while os.path.getsize(arguments[0]) < asked and os.getppid() == parent:
                time.sleep(0.02)
    print(f"={number} {reply}\n", flush=True)
