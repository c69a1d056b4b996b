"""A referee for bot competitions. Of this package, only `referee.games` is public Python API."""

__version__ = "0.1.0"
