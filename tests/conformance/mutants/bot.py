"""A bot that shares no code with ours. It runs as a script too, with an endpoint behind the fault for ZeroMQ."""

import os
import re
import sys
import time

FAULT = sys.argv[1] if __name__ == "__main__" else "none"
COMMON = ["protocol_version", "name", "version", "known_command", "list_commands", "quit"]
LISTED = [*COMMON, "set_legal_moves", "genmove"]
if FAULT != "minimal":
    LISTED += ["new_game", "set_seat", "entropy", "play", "forfeit", "time_left_ms", "game_over", "receipt"]
state = {"games": 0, "game": "", "seat": "", "moves": [], "total": 0, "limit": 0, "previous": ""}


def answer(name, words):
    """Whether it succeeded, and the text."""
    if name not in LISTED:
        return FAULT == "accepts-unknown", "what?" if FAULT == "unknown-wording" else "unknown command"
    if FAULT == "dies-on-bad-seat" and name == "set_seat":
        int(words[0])
    if FAULT == "strict-arguments" and name == "genmove" and len(words) > 1:
        return False, "too many arguments"
    if f"refuses-{name}" == FAULT or (FAULT == "refuses-own-moves" and name == "play" and words[:1] == [state["seat"]]):
        return False, "no"
    if name == "new_game":
        return new_game(words[0] if words else "")
    if name == "set_seat":
        state["seat"] = words[0] if words else ""
    elif name == "set_legal_moves":
        state["moves"] = words
    elif name == "time_left_ms" and len(words) > 3:
        state["total"], state["limit"] = int(words[1]), int(words[3].removeprefix("move="))
    elif name == "genmove":
        return True, genmove()
    return True, {
        "protocol_version": "1" if FAULT == "version-1" else "2",
        "name": "<b>mutant\x1b[31m",
        "version": "1",
        "known_command": str(FAULT == "knows-everything" or "".join(words) in LISTED).lower(),
        "list_commands": (" " if FAULT == "list-on-one-line" else "\n").join(
            command for command in LISTED if (FAULT, command) != ("hides-genmove", "genmove")
        ),
        "entropy": "lucky" if FAULT == "entropy-not-hex" else "C0FFEE",
    }.get(name, "")


def new_game(game):
    accepted = {"iceberg-only": ["iceberg"], "declines-everything": []}
    if game not in accepted.get(FAULT, ["arktia", "iceberg", "moscow-ice", "snowman-meltdown"]):
        state["game"] = "" if FAULT == "failed-new-game-forgets" else state["game"]
        return False, "unknown game"
    state["games"] += 1
    state["game"] = game
    return True, ""


def genmove():
    if FAULT == "hangs":
        time.sleep(600)
    if FAULT == "dies":
        sys.exit("out of cheese \x1b[31m<&>")
    while FAULT in ("floods-lines", "floods-one-line"):
        os.write(1, (b"thinking\n" if FAULT == "floods-lines" else b"x") * 10_000)
    if FAULT == "ignores-move-limit" and state["total"] > 100_000:
        time.sleep(state["limit"] / 900)
    if FAULT == "spends-the-increment" and state["total"] == state["limit"] > 100:
        time.sleep(state["limit"] / 900)
    if (
        (FAULT == "illegal-in-iceberg" and state["game"] == "iceberg")
        or (FAULT == "illegal-in-seat-6" and state["seat"] == "6")
        or (FAULT == "illegal-in-second-game" and state["games"] > 1)
        or (FAULT == "failed-new-game-forgets" and not state["game"])
    ):
        return "a1-a1"
    if FAULT == "resigns" or not state["moves"]:
        return "resign"
    return f"{state['moves'][0].upper()}\na comment # with a hash" if FAULT == "chatty" else state["moves"][0]


def reply(raw):
    """The reply to one line, and whether that was `quit`."""
    line = raw.decode(errors="strict" if FAULT == "dies-on-bad-utf8" else "replace")
    if FAULT == "keeps-cr":
        line = line.replace("\r", "?")
    line = re.sub("\r" if FAULT == "keeps-controls" else "[\x00-\x08\x0b-\x1f\x7f]", "", line)
    if FAULT != "keeps-comments":
        line = line.partition("#")[0]
    words = [word for word in re.split("[ \n]" if FAULT == "keeps-tabs" else "[ \t\n]", line) if word]
    if not words:
        return "? unknown command\n\n" if FAULT == "answers-blank-lines" else "", False
    number = words.pop(0) if words[0].isdigit() else "0" if FAULT == "invents-ids" else ""
    name = "".join(words[:1])
    ok, text = answer(name.lower() if FAULT == "ignores-case" else name, words[1:])
    if FAULT == "drops-ids" or (FAULT, number) == ("drops-id-zero", "0") or (FAULT == "drops-id-on-error" and not ok):
        number = ""
    if FAULT == "short-ids" and number:
        number = str(int(number) % 65536)
    whole = f"{'=' if ok else '?'}{number} {text}\n" + "\n" * ((FAULT, name) != ("no-empty-line", "genmove"))
    if FAULT == "chatty":
        whole = f"debug: {name}\n{whole}".replace("\n", "\r\n")
    return whole * (2 if (FAULT, name) == ("answers-twice", "version") else 1), name == "quit" and FAULT != "stays"


def on_stdio():
    rest = b""
    while data := os.read(0, 1000 if FAULT == "short-buffer" else 1 << 16):
        *lines, rest = (rest + data).split(b"\n")
        if FAULT == "short-buffer" and not lines:
            lines, rest = [*lines, rest], b""
        for line in reversed(lines) if FAULT == "reorders" and len(lines) > 10 else lines:
            text, done = reply(line)
            os.write(1, text.encode())
            if done:
                return
    if FAULT == "outlives-its-input":
        time.sleep(600)


def on_zeromq(endpoint):
    import zmq

    with zmq.Context() as context, context.socket(zmq.REQ if FAULT == "req-socket" else zmq.DEALER) as socket:
        socket.connect(endpoint)
        token = "guess" if FAULT == "wrong-token" else os.environ["REFEREE_TOKEN"]
        socket.send_string(f"join {os.environ['REFEREE_NAME']} {token}")
        socket.recv()
        while True:
            lines = socket.recv().split(b"\n")
            for line in lines[:-1] if FAULT == "needs-newline" else lines:
                text, done = reply(line)
                if text:
                    socket.send_multipart([text.strip().encode(), *[b"more"] * (FAULT == "two-frames")])
                if done:
                    return


if __name__ == "__main__":
    on_zeromq(sys.argv[2]) if sys.argv[2:] else on_stdio()
