"""The framing of GTP version 2, for both ends, with no I/O.

Invariants: any split of the same bytes gives the same items; a reader never holds more than `MAX_MESSAGE` bytes of a
line or of a reply; and the only exception that input can cause is `ProtocolError`, which is the peer's fault.
"""

import re
from typing import Final, NamedTuple

MAX_MESSAGE: Final = 1 << 20
"""The most bytes in a line, a reply or a ZeroMQ frame."""
MAX_ID: Final = 2**31 - 1

_CONTROLS: Final = bytes([*range(9), *range(11, 32), 127])
_TAB_TO_SPACE: Final = bytes.maketrans(b"\t", b" ")
_REPLY_START: Final = re.compile(rb"([=?])([0-9]*)(?: |\Z)")


class ProtocolError(Exception):
    """The peer broke the protocol."""


class Command(NamedTuple):
    id: str
    """Its digits as they were sent, or empty."""
    name: str
    arguments: list[str]
    error: str = ""
    """Why the line is no command, if it is not. It still gets a reply."""


class Reply(NamedTuple):
    id: int | None
    ok: bool
    text: str


def format_reply(command_id: str, ok: bool, text: str) -> str:
    """A whole reply. Blank lines in `text` are left out, since one would end it."""
    if not text.isprintable():
        text = "\n".join(line for line in text.replace("\r", "").split("\n") if line.strip())
    return f"{'=' if ok else '?'}{command_id}{' ' if text else ''}{text}\n\n"


def _number(digits: bytes) -> int:
    """The value of an id; any that is out of range comes back as `MAX_ID + 1` or more."""
    return int(digits) if len(digits) < 12 else int(digits.lstrip(b"0")[:11] or b"0")


class CommandReader:
    """Turns bytes into commands. A line that is too long is dropped, and comes out as one failed command."""

    def __init__(self) -> None:
        self._partial = bytearray()

    def feed(self, data: bytes) -> list[Command]:
        *lines, rest = data.translate(_TAB_TO_SPACE, _CONTROLS).split(b"\n")
        if lines and self._partial:
            lines[0] = bytes(self._partial) + lines[0]
            self._partial.clear()
        self._partial += rest[: MAX_MESSAGE + 1 - len(self._partial)]
        return [command for line in lines if (command := _parse_command(line))]

    def feed_frame(self, frame: bytes) -> list[Command]:
        """Read bytes whose end also ends the last command: a ZeroMQ frame, or the end of input."""
        return self.feed(frame + b"\n")


def _parse_command(line: bytes) -> Command | None:
    words = line[: MAX_MESSAGE + 1].partition(b"#")[0].split()
    command_id, error = "", ""
    if words and words[0].isdigit():
        digits = words.pop(0)
        if _number(digits) > MAX_ID:
            error = "an id must be below 2^31"
        else:
            command_id = digits.decode()
    if len(line) > MAX_MESSAGE:
        error = f"line too long: the limit is {MAX_MESSAGE:,} bytes"
    if error or not words:
        return Command(command_id, "", [], error or "unknown command") if error or command_id else None
    name, *arguments = b" ".join(words).decode(errors="replace").split(" ")
    return Command(command_id, name, arguments)


class ReplyReader:
    """Turns bytes into replies, and into a `str` for each line of other text between them.

    Input that breaks a limit ends the stream: a `ProtocolError` is the last item, and later bytes are ignored.
    """

    def __init__(self) -> None:
        self._partial = bytearray()
        self._head: re.Match[bytes] | None = None
        self._body = bytearray()
        self._broken = False

    @property
    def unfinished(self) -> str:
        """The start of a reply or line whose end has not come."""
        head = self._head[0] if self._head else b""
        return (head + self._body[:200] + b"\n" * bool(head) + self._partial[:200]).decode(errors="replace")

    def feed(self, data: bytes) -> list[Reply | str | ProtocolError]:
        items: list[Reply | str | ProtocolError] = []
        if self._broken:
            return items
        lines = data.replace(b"\r", b"").split(b"\n")
        rest = lines.pop()
        if self._partial and lines:
            lines[0] = bytes(self._partial) + lines[0]
            self._partial.clear()
        head, body = self._head, self._body
        for line in lines:
            if len(line) > MAX_MESSAGE:
                return self._break(items, "line")
            if head is None:
                head = _REPLY_START.match(line)
                if head:
                    body += line[head.end() :]
                elif line:
                    items.append(line.decode(errors="replace"))
            elif line and not line.isspace():
                body += b"\n" + line
                if len(body) > MAX_MESSAGE:
                    return self._break(items, "reply")
            else:
                sign, digits = head.groups()
                items.append(Reply(_number(digits) if digits else None, sign == b"=", body.decode(errors="replace")))
                head = None
                body.clear()
        self._head = head
        if rest:
            if len(self._partial) + len(rest) > MAX_MESSAGE:
                return self._break(items, "line")
            self._partial += rest
        return items

    def feed_frame(self, frame: bytes) -> list[Reply | str | ProtocolError]:
        """Read a ZeroMQ frame, whose end also ends the last reply."""
        return self.feed(frame if frame.endswith(b"\n\n") else frame + b"\n\n")

    def _break(self, items: list[Reply | str | ProtocolError], what: str) -> list[Reply | str | ProtocolError]:
        self._broken = True
        self._head = None
        self._partial.clear()
        self._body.clear()
        return [*items, ProtocolError(f"it sent a {what} of more than {MAX_MESSAGE:,} bytes")]
