import os
import signal
import subprocess
from contextlib import closing

from referee.players.process.processes import Janitor
from tests.support import need, wait_for


def test_signals_that_stop_a_referee_do_not_keep_its_janitor_from_its_work(real_children):
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as bot:
        try:
            with closing(Janitor()) as janitor:
                mark = janitor.new_mark()
                search = [need("pgrep"), "-f", f"janitor.py {mark.partition('-')[0]}"]
                pid = int(wait_for(lambda: subprocess.run(search, capture_output=True).stdout))
                for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                    os.kill(pid, number)
                janitor.started(bot.pid, mark)
            assert bot.wait(60) == -signal.SIGKILL
        finally:
            bot.kill()
    assert signal.pthread_sigmask(signal.SIG_BLOCK, []) == set()
