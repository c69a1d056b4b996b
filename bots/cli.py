"""`referee new-bot`."""


def new_bot(language: str, folder: str) -> None:
    """Write a starter bot into a folder."""
