"""The line protocol and its transports. It knows no game."""
