"""`referee`, for a shell: it has the command forked into its own process group, and ends as that does."""

import os
import signal
import sys

import client

client.remember_environment()
command = client.Forked([sys.executable, "-P", "-m", "referee", *sys.argv[1:]], group=os.getpgrp())
signal.signal(signal.SIGTERM, lambda number, _: os.kill(command.pid, number))
status = command.wait()
sys.exit(status if status >= 0 else 128 - status)
