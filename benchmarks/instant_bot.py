"""A bot on pipes that picks at random among the legal moves that it is sent, and costs next to nothing."""

import os
import random


def main() -> None:
    rng, legal, rest = random.Random(1), [], b""
    while data := os.read(0, 1 << 16):
        *lines, rest = (rest + data).split(b"\n")
        replies = b""
        for line in lines:
            number, name, *words = line.split()
            if name == b"set_legal_moves":
                legal, text = words, b""
            else:
                text = rng.choice(legal) if name == b"genmove" else b"set_legal_moves\ngenmove"
            replies += b"=%s %s\n\n" % (number, text)
        os.write(1, replies)


if __name__ == "__main__":
    main()
