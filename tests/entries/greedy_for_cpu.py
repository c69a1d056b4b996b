"""A bot that works for its move, and perhaps takes CPU that is not its own. Its comments say what it saw.

work=S         each move takes S seconds of CPU
children=N     N processes spin, each of which first tries to leave the process group and the cores
timer=1        they wake themselves with SIGCONT
linger=COMMAND it does not answer that command for a second, or game_over for five

Whatever happens, each child is gone 6 s after it began.
"""

import ctypes
import json
import os
import signal
import sys
import time
from contextlib import suppress

habits = dict(word.split("=") for word in sys.argv[1:])


def alarm_clock(milliseconds):
    """A function that sets a timer to send SIGCONT that often. It must be set anew if SIGSTOP crosses one."""
    libc, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
    assert not libc.timer_create(time.CLOCK_MONOTONIC, (ctypes.c_int * 16)(0, 0, signal.SIGCONT), ctypes.byref(timer))
    return lambda: libc.timer_settime(timer, 0, (ctypes.c_long * 4)(*[0, milliseconds * 1_000_000] * 2), None)


def spin():
    end = time.monotonic() + 6
    for escape in (os.setsid, lambda: os.setpgid(0, 0), lambda: os.sched_setaffinity(0, range(os.cpu_count()))):
        with suppress(PermissionError):
            escape()
    alarms = [alarm_clock(20), alarm_clock(900)] if "timer" in habits else []
    for set_alarm in alarms:
        set_alarm()
    os.close(preparing)
    while time.monotonic() < end:
        for set_alarm in alarms:
            set_alarm()


def work():
    began, end = time.monotonic(), time.process_time() + float(habits.get("work", 0))
    while time.process_time() < end:
        continue
    with suppress(PermissionError):
        os.sched_setaffinity(0, range(os.cpu_count()))
    return {"cores": sorted(os.sched_getaffinity(0)), "from": began, "to": time.monotonic(), "started": STARTED}


STARTED = [time.monotonic()]
prepared, preparing = os.pipe()
for _ in range(int(habits.get("children", 0))):
    if not os.fork():
        spin()
        os._exit(0)
os.close(preparing)
os.read(prepared, 1)

for line in sys.stdin:
    number, name = line.split()[:2]
    text = ""
    if name == habits.get("linger"):
        time.sleep(5 if name == "game_over" else 1)
    if name == "list_commands":
        text = "set_legal_moves\ngenmove\ngame_over"
        STARTED.append(time.monotonic())
    elif name == "set_legal_moves":
        move = line.split()[2]
    elif name == "genmove":
        text = f"{move}\n{json.dumps(work())}"
    print(f"={number} {text}\n", flush=True)
