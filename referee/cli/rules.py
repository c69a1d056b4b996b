def rules() -> None:
    """Answer the rules commands on stdin and stdout."""
    from protocol.stdio import serve_stdio
    from referee.scratch import ScratchBoard

    serve_stdio(ScratchBoard().responder())
