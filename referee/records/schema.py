"""The shape of each event of a record. What passes here can be replayed without a surprise."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from referee.games.registry import MAX_SEATS
from referee.match.dice import SEED_BYTES
from referee.match.terms import ANNOUNCE, DICE, MOST_MOVES, RECORD_FORMAT
from referee.wording import quote

Check = Callable[[Any], object]

GAME_ID = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9a-f]{16}")


def text(value: object) -> bool:
    return type(value) is str


def integer(value: object) -> bool:
    return type(value) is int


def count(value: object) -> bool:
    return type(value) is int and value >= 0


def matching(pattern: re.Pattern[str]) -> Check:
    return lambda value: type(value) is str and pattern.fullmatch(value)


def one_of(words: Collection[str]) -> Check:
    return lambda value: type(value) is str and value in words


def optional(check: Check) -> Check:
    return lambda value: value is None or check(value)


def each_seat(check: Check) -> Check:
    return lambda value: type(value) is list and len(value) <= MAX_SEATS and all(map(check, value))


def _text_map(value: object) -> bool:
    return type(value) is dict and all(map(text, [*value, *value.values()]))


def _clock(value: object) -> bool:
    return not misfit(value, {"total": optional(count), "increment": count, "move": optional(count)})


HASH = matching(re.compile(r"[0-9a-f]{64}"))
_MOVE: dict[str, Check] = {"type": text, "seat": count, "move": text, "us": count}
_EVENTS: dict[str, dict[str, Check]] = {
    "header": {
        "type": text,
        "format": integer,
        "id": matching(GAME_ID),
        "ledger": text,
        "started": text,
        "game": text,
        "options": _text_map,
        "rules": count,
        "seats": each_seat(text),
        "clocks": each_seat(_clock),
        "commitment": HASH,
        "dice": one_of(DICE),
        "max_moves": lambda value: integer(value) and 1 <= value <= MOST_MOVES,
        "opening": count,
        "announce": one_of(ANNOUNCE),
        "labels": _text_map,
        "referee": text,
    },
    "entropy": {"type": text, "values": each_seat(text)},
    "move": _MOVE,
    "draw": {"type": text, "seat": count, "move": text, "stream": text},
    "forfeit": {"type": text, "seat": count, "kind": text, "detail": text, "sent": text},
    "result": {
        "type": text,
        "ending": text,
        "places": optional(each_seat(count)),
        "scores": each_seat(integer),
        "moves": count,
    },
    "seed": {"type": text, "seed": optional(lambda value: type(value) is bytes and len(value) == SEED_BYTES)},
    "seal": {"type": text, "key": text},
}
_COMMENTED_MOVE = _MOVE | {"comment": text}


def misfit(value: object, fields: Mapping[str, Check]) -> str | None:
    """Why `value` is not a map of exactly these fields, or None if it is."""
    if type(value) is not dict or value.keys() != fields.keys():
        return f"it must have exactly the fields {', '.join(fields)}"
    for name, check in fields.items():
        if not check(value[name]):
            return f"its field {name} has a wrong value"
    return None


def _is_plain_move(event: dict[Any, object]) -> bool:
    """`_MOVE` spelled out, since nearly every event is one."""
    kind = event.get("type")
    if not (len(event) == 4 and type(kind) is str and kind == "move"):
        return False
    return count(event.get("seat")) and text(event.get("move")) and count(event.get("us"))


def malformed(event: object) -> str | None:
    """Why `event` is no event, or None if it is one."""
    if type(event) is dict and _is_plain_move(event):
        return None
    if type(event) is not dict or not text(kind := event.get("type")):
        return "it is not a map with a type"
    if kind not in _EVENTS:
        return f"{quote(str(kind))} is no type of event"
    if kind == "header" and integer(event.get("format")) and event["format"] != RECORD_FORMAT:
        return f"it is of record format {event['format']}, which this version cannot read: upgrade ice-referee"
    return misfit(event, _COMMENTED_MOVE if kind == "move" and "comment" in event else _EVENTS[kind])
