"""A bot on pipes that costs next to nothing. Given a file of moves it replays them; else it takes legal moves."""

import os
import random
import sys
from pathlib import Path


def main() -> None:
    script = Path(sys.argv[1]).read_bytes().split() if sys.argv[1:] else None
    commands = b"new_game\nplay\ngenmove" if script else b"set_legal_moves\ngenmove"
    rng, legal, ply, rest = random.Random(1), [], 0, b""
    while data := os.read(0, 1 << 16):
        *lines, rest = (rest + data).split(b"\n")
        replies = b""
        for line in lines:
            number, name, *words = line.split()
            text = commands if name == b"list_commands" else b""
            if name == b"genmove":
                text = script[ply] if script else rng.choice(legal)
            elif name == b"set_legal_moves":
                legal = words
            ply = 0 if name == b"new_game" else ply + (name in (b"play", b"genmove"))
            replies += b"=%s %s\n\n" % (number, text)
        os.write(1, replies)


if __name__ == "__main__":
    main()
