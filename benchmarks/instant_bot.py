"""Bots on pipes that move at random and cost next to nothing. The argument is the command that they go by.

`set_legal_moves` picks among the moves that it is sent. `play` follows the game on an engine of its own.
A second argument is a folder, where it leaves the times at which it was asked for each move and answered.
"""

import os
import random
import sys
import time

COMMANDS = {"set_legal_moves": b"set_legal_moves\ngenmove", "play": b"new_game\nplay\ngenmove"}


def main(kind: str, folder: str = "") -> None:
    turns = []
    if kind == "play":
        from referee.games import new_game
    pick, rest, game, legal = random.Random(os.getpid()).random, b"", None, ()
    while data := os.read(0, 1 << 16):
        asked = time.monotonic()
        *lines, rest = (rest + data).split(b"\n")
        replies = b""
        for line in lines:
            number, name, *words = line.split()
            text = b""
            if name == b"set_legal_moves":
                legal = words
            elif name == b"play":
                game.play(words[1].decode())
            elif name == b"genmove" and kind == "play":
                legal = game.legal_moves()
                text = game.play(legal[int(pick() * len(legal))]).encode()
            elif name == b"genmove":
                text = legal[int(pick() * len(legal))]
            elif name == b"new_game":
                game = new_game(b" ".join(words).decode())
            else:
                text = COMMANDS[kind]
            replies += b"=%s %s\n\n" % (number, text)
        if folder and b"genmove" in data:
            turns.append([asked, time.monotonic()])
        os.write(1, replies)
    if folder:
        with open(f"{folder}/{os.getpid()}", "w") as file:
            file.write(str(turns))


if __name__ == "__main__":
    main(*sys.argv[1:])
