"""A daemon with one fault: a proxy on loopback, in front of ours. It prints its endpoint, and ends with its input."""

import re
import sys

import zmq

# For each: the case that must fail, a part of the reason, and a pattern in the daemon's frames with its replacement.
FAULTS = {
    "no-ids": ("server/join", "without an id", rb"^\d+ list_commands", b"list_commands"),
    "odd-session": ("server/join", "one word", rb"^= (\w{40,})", rb"= welcome \1"),
    "any-name-joins": ("server/join-refused", "it accepts", rb"^\?(\d+) a name is.*", rb"=\1 session"),
    "options-left-out": ("server/game", "does not spell out bump", rb" bump=\w+", b""),
    "sends-behind-new-game": ("server/game", "behind new_game", rb"( new_game .*\n)", rb"\g<1>999 set_seat 1\n"),
    "loses-a-legal-move": ("server/game", "set_legal_moves is wrong", rb"(set_legal_moves .*) roll\n", rb"\1\n"),
    "wrong-places": ("server/game", "game_over gave the places", rb"game_over .*", b"game_over 2 2"),
    "no-receipt": ("server/game", "0 receipt", rb" receipt .*", b" name"),
    "unlisted-command": ("server/only-listed-commands", "had not listed", rb"(?m)^(\d+ genmove)", rb"9 set_seat 1\n\1"),
    "forfeit-is-a-draw": ("server/resign", "forfeited, but", rb"game_over .*", b"game_over 1 1"),
    "resume-without-moves": (
        "server/resume",
        "with 1 to move|set_legal_moves is wrong",
        rb"(?m)^(\d+) play .*",
        rb"\1 name",
    ),
    "shared-board": ("server/board-per-connection", "changed the board", b"", b""),
    "no-empty-reply": ("server/req-empty-reply", "no message came back", b"", b""),
    "delimiter-for-dealers": ("framing/protocol-version", "2 frames", b"", b""),
}


def main(fault, daemon):
    context, poller = zmq.Context(), zmq.Poller()
    front = context.socket(zmq.ROUTER)
    print(f"tcp://127.0.0.1:{front.bind_to_random_port('tcp://127.0.0.1')}", flush=True)
    poller.register(front, zmq.POLLIN)
    poller.register(0, zmq.POLLIN)
    backs, routes, resumed = {}, {}, set()
    pattern, replacement = FAULTS[fault][2:] if fault in FAULTS else (b"", b"")
    while 0 not in (ready := dict(poller.poll())):
        for socket in ready:
            if socket is front:
                route, *frames = front.recv_multipart()
                key = b"" if fault == "shared-board" else route
                if key not in backs:
                    backs[key] = context.socket(zmq.DEALER)
                    backs[key].connect(daemon)
                    poller.register(backs[key], zmq.POLLIN)
                routes[backs[key]] = route
                resumed |= {backs[key]} if b"resume=" in frames[-1] else set()
                backs[key].send_multipart(frames)
                continue
            *envelope, frame = socket.recv_multipart()
            if fault != "resume-without-moves" or socket in resumed:
                frame = re.sub(pattern, replacement, frame)
            if frame or fault != "no-empty-reply":
                front.send_multipart([routes[socket], *envelope, *[b""] * (fault == "delimiter-for-dealers"), frame])
    context.destroy(linger=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
