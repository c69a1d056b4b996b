"""The end that sends commands, with no I/O: it numbers them, and matches each reply to its command.

Invariants: a command is answered at most once, in order; a reply with the id of no open command answers nothing.
"""

import re
from collections.abc import Callable
from typing import Final, final

from protocol.framing import MAX_ID, ProtocolError, Reply, ReplyReader

MAX_STRAY_LINES: Final = 50_000
MAX_STRAY_BYTES: Final = 8 << 20
"""These two limit what a peer may send between one answer and the next."""

_KEPT_WRITES: Final = 16
_KEPT_BYTES: Final = 2000


@final
class _Write:
    """One of the last writes of either end. It is used again when it is the oldest."""

    def __init__(self) -> None:
        self.data, self.is_ours, self.time = b"", False, 0.0


@final
class Asker:
    """One conversation. `on_stray` gets the text that answers nothing."""

    def __init__(self, on_stray: Callable[[str], None], *, framed: bool = False) -> None:
        self.open: list[tuple[int, str]] = []
        """The id and the text of each command that has no reply yet, oldest first."""
        self.error: ProtocolError | None = None
        """Set when the peer has broken the protocol. Nothing that it sends afterwards counts."""
        self._on_stray = on_stray
        self._framed = framed
        self._reader = ReplyReader()
        self._last_id = 0
        self._lines = self._bytes = 0
        self._last_stray: Reply | str | None = None
        self._kept = [_Write() for _ in range(_KEPT_WRITES)]
        self._oldest_kept = 0

    @property
    def unanswering_bytes(self) -> int:
        """How many the peer has sent since it last answered a command."""
        return self._bytes

    def ask(self, commands: list[str], time: float = 0.0) -> bytes:
        """The bytes that carry `commands`, each with a fresh id. `time`, here and in `receive`, is for `exchange`."""
        number, parts = self._last_id, []
        for command in commands:
            number = number + 1 if number < MAX_ID else 1
            self.open.append((number, command))
            parts.append(str(number))
            parts.append(" ")
            parts.append(command)
            parts.append("\n")
        self._last_id = number
        data = "".join(parts).encode()
        self._keep(data, True, time)
        return data

    def receive(self, data: bytes, time: float = 0.0) -> list[tuple[str, Reply]]:
        """The commands that `data` answers, with their replies. Check `error` afterwards."""
        answers: list[tuple[str, Reply]] = []
        if self.error is not None:
            return answers
        self._keep(data, False, time)
        waiting, strays = self.open, []
        for item in self._reader.feed_frame(data) if self._framed else self._reader.feed(data):
            if isinstance(item, Reply):
                if len(answers) < len(waiting):
                    oldest, command = waiting[len(answers)]
                    if item.id is None or item.id == oldest:
                        answers.append((command, item))
                        self._last_stray = None
                        continue
                if any(item.id == number for number, _ in waiting[len(answers) :]):
                    skipped = command.partition(" ")[0]
                    self.error = ProtocolError(f"it answered command {item.id} before {oldest} ({skipped})")
                    break
                strays.append(f"{'=' if item.ok else '?'}{'' if item.id is None else item.id} {item.text}")
            elif isinstance(item, str):
                strays.append(item)
            else:
                self.error = item
                break
            self._last_stray = item
        if len(answers) == len(waiting):
            waiting.clear()
        else:
            del waiting[: len(answers)]
        if strays:
            self._on_stray("\n".join(strays))
        if answers:
            self._lines = self._bytes = 0
        else:
            self._lines += data.count(b"\n") or self._framed
            self._bytes += len(data)
            if self._lines > MAX_STRAY_LINES or self._bytes > MAX_STRAY_BYTES:
                limit = f"{MAX_STRAY_LINES:,} lines or {MAX_STRAY_BYTES >> 20} MiB"
                self.error = ProtocolError(f"it sent more than {limit} without answering a command")
        return answers

    def hint(self) -> str:
        """The likely reason why the oldest open command has no reply."""
        unfinished, stray = self._reader.unfinished, self._last_stray
        if unfinished.startswith(("=", "?")):
            return "its reply has no closing empty line: end each reply with two newlines, then flush"
        if isinstance(stray, Reply) and stray.id is None:
            return "it sent a reply when no command was open: answer each command once, with its id"
        if isinstance(stray, Reply):
            return f"it answered with id {stray.id}, which no open command has: echo the command's own id"
        if self.open and re.search(rf"(?:[^\w\n]|\[[0-9;]*m)[=?]{self.open[0][0]}\s", self.last_heard()):
            return "its reply does not start a line: print no prompt, space or colour code before the '='"
        if stray or unfinished:
            return "it is too slow, or answered with text that is no reply: a reply starts with '=', the id and a space"
        return "nothing came: it is too slow, is not reading its input, or did not flush its output"

    def last_heard(self) -> str:
        """What the peer has sent since we last wrote, before any cleaning; or the end of it, if it is long."""
        heard = b""
        for age in range(_KEPT_WRITES):
            write = self._kept[(self._oldest_kept - 1 - age) % _KEPT_WRITES]
            if write.is_ours:
                break
            heard = write.data + heard
        return heard.decode(errors="backslashreplace")

    def exchange(self) -> list[tuple[bool, str, float]]:
        """The last lines of the conversation, each with the time of its last piece; True marks ours."""
        runs: list[tuple[bool, bytes, float]] = []
        kept = [(write.is_ours, write.data, write.time) for write in self._kept]
        for ours, data, time in kept[self._oldest_kept :] + kept[: self._oldest_kept]:
            if not data:
                continue
            # A peer's line may have come in several pieces, but a frame always ends one.
            joins = runs and not ours and not (runs[-1][0] or self._framed or runs[-1][1].endswith(b"\n"))
            runs.append((ours, runs.pop()[1] + data if joins else data, time))
        texts = [(ours, data.decode(errors="replace").removesuffix("\n"), time) for ours, data, time in runs]
        return [(ours, line.removesuffix("\r"), time) for ours, text, time in texts for line in text.split("\n")]

    def _keep(self, data: bytes, is_ours: bool, time: float) -> None:
        write = self._kept[self._oldest_kept]
        write.data = data if len(data) <= _KEPT_BYTES else data[-_KEPT_BYTES:]
        write.is_ours, write.time = is_ours, time
        self._oldest_kept = (self._oldest_kept + 1) % _KEPT_WRITES
