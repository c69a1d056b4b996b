"""A quick way to read the entries that make up most of a ledger, several times as fast as `entries.decode`.

It checks the same types, but not that a line is spelled as the referee spells it: that is for the audit. Whatever it
does not take goes to `entries.decode`, which has the last word and gives the reason.
"""

from pydantic_core import SchemaValidator, ValidationError
from pydantic_core import core_schema as shape

from referee.games.registry import MAX_SEATS
from referee.match.terms import ANNOUNCE, DICE, MOST_MOVES, RECORD_FORMAT, Event
from referee.records import entries
from referee.records.schema import GAME_ID


def _exactly(**fields: shape.CoreSchema) -> shape.CoreSchema:
    named = {name: shape.typed_dict_field(field) for name, field in fields.items()}
    return shape.typed_dict_schema(named, extra_behavior="forbid")


def _each_seat(item: shape.CoreSchema) -> shape.CoreSchema:
    return shape.list_schema(item, max_length=MAX_SEATS)


_TEXT = shape.str_schema()
_TEXTS = shape.dict_schema(_TEXT, _TEXT)
_COUNT = shape.int_schema(ge=0, strict=True)
_LIMIT = shape.nullable_schema(_COUNT)
_ID = shape.str_schema(pattern=f"^{GAME_ID.pattern}$")
_HASH = shape.str_schema(pattern="^[0-9a-f]{64}$")
_HEADER = _exactly(
    type=shape.literal_schema(["header"]),
    format=shape.int_schema(ge=RECORD_FORMAT, le=RECORD_FORMAT, strict=True),
    id=_ID,
    ledger=_TEXT,
    started=_TEXT,
    game=_TEXT,
    options=_TEXTS,
    rules=_COUNT,
    seats=_each_seat(_TEXT),
    clocks=_each_seat(_exactly(total=_LIMIT, increment=_COUNT, move=_LIMIT)),
    commitment=_HASH,
    dice=shape.literal_schema(list(DICE)),
    max_moves=shape.int_schema(ge=1, le=MOST_MOVES, strict=True),
    opening=_COUNT,
    announce=shape.literal_schema(list(ANNOUNCE)),
    labels=_TEXTS,
    referee=_TEXT,
)
_START = SchemaValidator(_exactly(type=shape.literal_schema(["start"]), id=_ID, header=_HEADER))
_RECORD = SchemaValidator(
    _exactly(
        type=shape.literal_schema(["record"]),
        id=_ID,
        hash=_HASH,
        ending=_TEXT,
        places=shape.nullable_schema(_each_seat(_COUNT)),
        scores=_each_seat(shape.int_schema(strict=True)),
        moves=_COUNT,
        forfeits=_each_seat(_exactly(seat=_COUNT, kind=_TEXT)),
    )
)


def skim(leaf: bytes) -> Event:
    """The entry on one line. Raises `BadEntry`."""
    try:
        entry: Event = (_START if leaf.startswith(b'{"type":"start"') else _RECORD).validate_json(leaf)
    except ValidationError:
        return entries.decode(leaf)
    fits = len(leaf) <= entries.MAX_ENTRY and entry.get("header", entry)["id"] == entry["id"]
    return entry if fits else entries.decode(leaf)
