"""The spectators' feed: numbered JSON events on a PUB socket, which drops what a slow reader cannot take."""

import json
import os
from collections.abc import Mapping
from typing import Final

import zmq

from referee.match.contest import Contest
from referee.match.events import Event
from referee.net.connections import Connections
from referee.net.router import Sockets
from referee.outside.command import RulesFailure
from referee.play.interfaces import Follower
from referee.players.reports import Report
from referee.records.archive import Stored

HEARTBEAT: Final = 2.0

_DONTWAIT: Final = int(zmq.DONTWAIT)
_encode = json.JSONEncoder(separators=(",", ":")).encode


class _Followed:
    """A game in progress."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._line, self._line_at = "", -1

    def describe(self) -> dict[str, object]:
        terms, game = self._contest.terms, self._contest.game
        try:
            position = game.position()
        except RulesFailure:  # A spectator's question is no reason to end the game.
            position = ""
        facts = {"game": terms.game, "seats": terms.seats, "moves": self._contest.moves, "position": position}
        return {"type": "start", "id": terms.id, **facts}

    def line(self) -> str:
        if self._line_at != self._contest.moves:
            self._line, self._line_at = _encode(self.describe()), self._contest.moves
        return self._line


class Feed(Follower):
    def __init__(self, sockets: Sockets, endpoint: str, spectators: int, curve_secret: str | None) -> None:
        self.moves = 0
        """How many it has told of, or would have if anyone watched."""
        self._loop = sockets.loop
        self._games: dict[str, _Followed] = {}
        self._run, self._seq, self._next_heartbeat = os.urandom(4).hex(), 0, 0.0
        self._socket = sockets.context.socket(zmq.PUB)
        self._socket.sndhwm = 2000
        self._socket.maxmsgsize = 1024
        self._socket.linger = 200
        # All that a spectator ever sends counts as unread, so the bound leaves room for hours of ZeroMQ's own pings.
        self._connections = Connections(
            self._loop, self._socket, limit=spectators, patience=None, max_unread=1 << 20, max_unread_in_all=2 << 20
        )
        self._spectators = self._connections.by_descriptor
        self.endpoint = sockets.bind(self._socket, endpoint, curve_secret)
        self._loop.add_ticker(self._tick)

    def close(self) -> None:
        self._loop.remove_ticker(self._tick)
        self._connections.close()
        self._socket.close()

    def started(self, contest: Contest) -> None:
        self._games[contest.id] = game = _Followed(contest)
        self._seq += 1
        if self._spectators:
            self._send(game.describe())

    def happened(self, contest: Contest, events: list[Event]) -> None:
        moves = sum(1 for event in events if "move" in event)
        self.moves += moves
        number = contest.moves - moves
        for event in events:
            if "move" in event:
                number += 1
                self._seq += 1
                if self._spectators:
                    self._send({**event, "id": contest.id, "number": number})
            elif event["type"] == "forfeit":
                self._publish({**event, "id": contest.id})

    def stored(self, game: Stored, reports: list[Report]) -> None:
        self._games.pop(game.contest.id, None)
        self._seq += 1
        if self._spectators:
            self._send({"type": "end", **{key: value for key, value in game.summary().items() if key != "record"}})

    def snapshot(self) -> str:
        """The state after the last event: a line about the feed, then one for each game in progress."""
        self._connections.catch_up()
        head = {"type": "snapshot", "run": self._run, "seq": self._seq, "feed": self.endpoint}
        return "\n".join([_encode(head), *(game.line() for game in self._games.values())])

    def _publish(self, event: Mapping[str, object]) -> None:
        """While nobody watches, events are only counted."""
        self._seq += 1
        if self._spectators:
            self._send(event)

    def _send(self, event: Mapping[str, object]) -> None:
        self._socket.send(_encode({"run": self._run, "seq": self._seq, **event}).encode(), _DONTWAIT)

    def _tick(self, now: float) -> None:
        # A PUB socket takes in new subscribers, and lets go of old ones, only when it is used.
        self._socket.get(zmq.EVENTS)
        if now >= self._next_heartbeat:
            self._next_heartbeat = now + HEARTBEAT
            self._publish({"type": "heartbeat"})
