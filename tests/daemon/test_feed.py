import json
import signal

import zmq

from referee.daemon.spectator import follow
from referee.games import load_position
from tests.daemon.support import at_first_move, together


def test_snapshot_and_numbered_events_give_a_late_spectator_the_whole_game(serve):
    daemon = serve("max_moves = 20", "--game", "arktia")
    first, second = at_first_move(daemon.bot("ann count=1"), daemon.bot("bob count=1"))
    first.answer()
    second.until("genmove")
    feed = daemon.context.socket(zmq.SUB)
    feed.subscribe(b"")
    feed.connect(daemon.printed["feed"])
    feed.recv()
    head, game = map(json.loads, daemon.client("req").ask("snapshot")[2:].split("\n"))
    second.answer()
    together(first, second)
    board, seq, event = load_position(game["position"]), head["seq"], {}
    while event.get("type") != "end":
        event = feed.recv_json()
        if event["seq"] > head["seq"]:
            seq += 1
            assert (event["run"], event["seq"]) == (head["run"], seq)
            if "move" in event:
                board.play(event["move"], event["seat"])
    assert (game["moves"], board.position()) == (1, daemon.games(1)[0]["position"])


def test_spectator_takes_a_new_snapshot_after_a_restart(serve):
    daemon = serve()
    events = follow(daemon.endpoint, None)
    before = next(events)
    daemon.stop(signal.SIGKILL)
    daemon.start()
    after = next(event for event in events if event["run"] != before["run"])
    events.close()
    assert before["type"] == after["type"] == "snapshot"
