import socket
import time

from protocol.zeromq import Dealer


def test_closing_waits_for_a_last_message_that_has_not_left():
    """Or a bot that exits at once could take its reply to `quit` with it."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        dealer = Dealer(f"tcp://127.0.0.1:{silent.getsockname()[1]}")
        dealer.send(b"=1\n\n")
        start = time.monotonic()
        dealer.close(flush=True)
        assert time.monotonic() - start > 0.15
