"""The stdin/stdout transport, at the end that answers."""

import os
import sys
from contextlib import redirect_stdout, suppress

from protocol.framing import CommandReader
from protocol.responder import Responder


def serve_stdio(responder: Responder) -> None:
    """Answer commands until `quit` or the end of input. Meanwhile `print` goes to stderr, out of the replies' way."""
    reader = CommandReader()
    source, sink = sys.stdin.fileno(), sys.stdout.fileno()
    sys.stdout.flush()
    with redirect_stdout(sys.stderr), suppress(BrokenPipeError):
        while not responder.finished:
            data = os.read(source, 1 << 16)
            replies = responder.answer_all(reader.feed(data or b"\n"))
            while replies:
                replies = replies[os.write(sink, replies) :]
            if not data:
                break
