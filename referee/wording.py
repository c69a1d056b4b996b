"""Outside text made safe to show, and the phrases that error messages share."""

from collections.abc import Iterable


def printable(text: str) -> str:
    """`text` on one line, with every control, format or undecodable character spelled as an escape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters of `text`."""
    return text if len(text) <= limit else text[: limit - 3] + "..."


def quote(text: str, limit: int = 60) -> str:
    """Somebody else's text, fit to stand inside a one-line message."""
    return f"'{printable(shorten(text, limit))}'"


def listing(items: Iterable[object], last: str = "or") -> str:
    """`a, b or c`."""
    *head, tail = map(str, items)
    return f"{', '.join(head)} {last} {tail}" if head else tail


def counted(number: int, noun: str) -> str:
    """`1 game`, `2 games`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The one of `known` that `word` is likely a misspelling of."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word[:100].lower(), list(known), n=1)), None)


def unknown(kind: str, word: str, known: Iterable[str]) -> str:
    """The message for a wrong name: the nearest right one, if any is near, and all that are allowed."""
    names = list(known)
    near = nearest(word, names)
    guess = f" did you mean '{near}'?" if near else ""
    return f"unknown {kind} {quote(word)}:{guess} " + (f"Choose from {listing(names)}" if names else "There are none")
