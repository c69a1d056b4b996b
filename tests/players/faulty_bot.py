"""A bot with one habit, on stdin/stdout or ZeroMQ: faulty_bot.py HABIT [ENDPOINT]. It uses none of our code.

A habit is a function of the bot, the command's id and its words. It returns True if it has dealt with the command.
"""

import _signal as signal  # `signal` takes as long to import as the interpreter to start.
import os
import sys
import time

EVERYTHING = "new_game set_seat set_random_seed entropy play forfeit set_position set_legal_moves time_left_ms genmove"
HABITS = {}


def habit(function):
    HABITS[function.__name__] = function
    return function


def at_genmove(function):
    HABITS[function.__name__] = lambda bot, n, words: words[0] == "genmove" and (function(bot, n) or True)
    return function


def forever():
    time.sleep(300)
    os._exit(9)


def touch(name):
    open(name, "x").close()


def first_time(name):
    """True once in the working directory, whichever process asks."""
    try:
        touch(name)
    except FileExistsError:
        return False
    return True


class Bot:
    def __init__(self, endpoint, deliver=None):
        self.socket, self.legal, self.asked, self.deliver = None, [], 0, deliver
        if endpoint:
            import zmq

            self.socket = zmq.Context().socket(zmq.DEALER)
            self.socket.routing_id = b"same-for-all"
            self.socket.rcvtimeo = 300_000
            self.socket.connect(endpoint)
            self.socket.send_string(f"join {os.environ['REFEREE_NAME']} {os.environ['REFEREE_TOKEN']}")
            assert self.socket.recv().startswith(b"= ")

    @property
    def move(self):
        return next((move for move in self.legal if move != "stop"), "stop")

    def write(self, data):
        data = data.encode() if isinstance(data, str) else data
        if self.deliver:
            self.deliver(data)
        elif self.socket:
            self.socket.send(data)
        else:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()

    def lines(self):
        while self.socket:
            yield from self.socket.recv().decode().splitlines()
        yield from sys.stdin

    def answer(self, words):
        listed = f"{EVERYTHING} game_over quit".replace(" ", "\n")
        return {"list_commands": listed, "genmove": self.move, "entropy": "C0ffee"}.get(words[0], "")

    def take(self, lines, behave):
        for line in lines:
            number, *words = line.split()
            self.asked += words[0] == "genmove"
            if words[0] == "set_legal_moves":
                self.legal = words[1:]
            if not behave(self, number, words):
                self.write(f"={number} {self.answer(words)}\n\n")
            if words[0] == "quit":
                break


@habit
def plain(bot, n, words):
    return False


@habit
def diary(bot, n, words):
    with open(f"diary-{os.getpid()}.txt", "a") as file:
        print(*words, file=file)


@habit
def spy(bot, n, words):
    with open("spied.txt", "a") as file:
        print(words, sys.argv, dict(os.environ), file=file)


@at_genmove
def exits(bot, n):
    print("first words\nlast words \x1b[31m", file=sys.stderr, flush=True)
    os._exit(3)


@at_genmove
def segfaults(bot, n):
    os.kill(os.getpid(), signal.SIGSEGV)


@at_genmove
def exits_leaving_a_child(bot, n):
    if os.fork():
        os._exit(4)
    forever()


@at_genmove
def hangs_up(bot, n):
    bot.socket.close(0) if bot.socket else os.close(1)
    forever()


@at_genmove
def hangs(bot, n):
    forever()


@at_genmove
def stops_itself(bot, n):
    os.kill(os.getpid(), signal.SIGSTOP)


@habit
def stops_reading(bot, n, words):
    if words[0] == "list_commands":
        bot.write(f"={n} set_legal_moves\nset_position\ngenmove\n\n")
        forever()


@habit
def answers_without_reading(bot, n, words):
    bot.write(f"={n} set_position\nset_legal_moves\ngenmove\n\n")
    os.close(0)
    forever()


@habit
def late_once(bot, n, words):
    if words[0] == "genmove" and first_time("late"):
        time.sleep(3)


@habit
def slow(bot, n, words):
    if words[0] == "genmove":
        time.sleep(0.2)


@habit
def waits_for_go(bot, n, words):
    if words[0] == "genmove" and first_time("asked"):
        while not os.path.exists("go"):
            time.sleep(0.01)
        bot.write(f"={n} {bot.move}\n\n")
        touch("answered")
        return True
    return False


@habit
def shouts(bot, n, words):
    if words[0] == "genmove":
        sys.stderr.write(("x" * 999 + "\n") * 3000)


@at_genmove
def endless_line(bot, n):
    while True:
        bot.write(b"x" * 60_000)


@at_genmove
def endless_lines(bot, n):
    while True:
        bot.write(b"thinking\n" * 100)


@at_genmove
def endless_blank_lines(bot, n):
    while True:
        bot.write(b"\n" * 100)


@at_genmove
def endless_stale_replies(bot, n):
    while True:
        bot.write(b"=1 x\n\n" * 100)


@at_genmove
def endless_reply(bot, n):
    bot.write(f"={n} {bot.move}\n" + ("x" * 99 + "\n") * 20_000)


@at_genmove
def huge_frame(bot, n):
    bot.write(b"x" * (20 << 20))


@at_genmove
def two_frames(bot, n):
    bot.socket.send_multipart([f"={n}".encode(), bot.move.encode()])


@habit
def chatters(bot, n, words):
    bot.write(b"debug \xff: = thinking\n=x\n=999999 stale\n\n")


@habit
def crlf(bot, n, words):
    bot.write(f"={n} {bot.answer(words)}\n\n".replace("\n", "\r\n"))
    return True


@habit
def tabs(bot, n, words):
    bot.write(f"={n}\t{bot.answer(words)}\0\n\n")
    return True


@at_genmove
def prompts(bot, n):
    bot.write(f"\u200bmybot> ={n} {bot.move}\n\n")


@habit
def trickles(bot, n, words):
    for byte in f"={n} {bot.answer(words)}\n\n".replace("\n", "\r\n").encode():
        bot.write(bytes([byte]))
        time.sleep(0.0005)
    return True


@at_genmove
def upper_case(bot, n):
    bot.write(f"={n} {bot.move.upper()} \n\n")


@habit
def no_ids(bot, n, words):
    bot.write(f"= {bot.answer(words)}\n\n")
    return True


@at_genmove
def gap_in_reply(bot, n):
    bot.write(f"={n} {bot.move}\nfirst part\n\nresign\n\n")


@at_genmove
def answers_twice(bot, n):
    bot.write(f"={n} {bot.move}\n\n={n} resign\n\n")


@at_genmove
def comments(bot, n):
    bot.write(f"={n} {bot.move}\n".encode() + b"\xc2\x9b2J<script>\xff # deep\n" + b"y" * 5000 + b"\n\n")


@at_genmove
def no_closing_line(bot, n):
    bot.write(f"={n} {bot.move}\n")


@at_genmove
def no_flush(bot, n):
    bot.buffered = open(1, "w", closefd=False)  # noqa: SIM115
    bot.buffered.write(f"={n} {bot.move}\n\n")


@at_genmove
def no_sign(bot, n):
    bot.write(f"{bot.move}\n\n")


@at_genmove
def wrong_id(bot, n):
    bot.write(f"={int(n) + 1000} {bot.move}\n\n")


@habit
def skips_a_reply(bot, n, words):
    return words[0] == "set_legal_moves"


@at_genmove
def illegal(bot, n):
    bot.write(f"={n} a1-a2\n\n")


@habit
def illegal_later(bot, n, words):
    return words[0] == "genmove" and bot.asked > 3 and (bot.write(f"={n} a1-a2\n\n") or True)


@at_genmove
def garbage(bot, n):
    bot.write(f"={n} \x1b]0;".encode() + b"\xfe" * 5000 + b"\n\n")


@at_genmove
def empty(bot, n):
    bot.write(f"={n}\n\n")


@at_genmove
def errs(bot, n):
    bot.write(f"?{n} no idea\n\n")


@at_genmove
def varies(bot, n):
    moves = [move for move in bot.legal if move != "stop"] or ["stop"]
    bot.write(f"={n} {moves[int.from_bytes(os.urandom(2)) % len(moves)]}\n\n")


@at_genmove
def resigns(bot, n):
    bot.write(f"={n} Resign\n\n")


def answering(name, reply):
    return lambda bot, n, words: words[0] == name and (bot.write(reply.format(n=n)) or True)


HABITS["declines"] = answering("new_game", "?{n} not my game\n\n")
HABITS["bad_entropy"] = answering("entropy", "={n} xyz\n\n")
HABITS["lacks_genmove"] = answering("list_commands", "={n} play\n\n")
HABITS["refuses_play"] = answering("play", "?{n} illegal move\n\n")
HABITS["refuses_game_over"] = answering("game_over", "?{n} no\n\n")


@habit
def exits_after_each_game(bot, n, words):
    if words[0] == "game_over":
        os._exit(1)


@habit
def hangs_after_each_game(bot, n, words):
    if words[0] == "game_over":
        forever()


@at_genmove
def stops_and_exits(bot, n):
    leaving = "stop" in bot.legal
    bot.write(f"={n} {'stop' if leaving else bot.move}\n\n")
    if leaving:
        if bot.socket:
            bot.socket.context.destroy(5000)
        os._exit(1)


@habit
def saves_slowly(bot, n, words):
    if words[0] == "quit":
        time.sleep(1.7)
        touch("saved")


@habit
def stays(bot, n, words):
    if words[0] == "quit":
        forever()


@habit
def clings(bot, n, words):
    """Ignores polite requests to leave, has a child with its own session and environment, and hangs in game 2."""
    if words[0] == "list_commands":
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        child = os.fork()
        if not child:
            os.setsid()
            os.execve(sys.executable, [sys.executable, "-S", "-c", "import time; time.sleep(300)"], {})
        with open("pids.txt", "a") as file:
            print(os.getpid(), child, file=file)
    if words[0] == "game_over":
        bot.asked = 1000
    if words[0] == "genmove" and bot.asked > 1000:
        touch("hanging")
        forever()


if __name__ == "__main__":
    player = Bot(sys.argv[2] if sys.argv[2:] else None)
    player.take(player.lines(), HABITS[sys.argv[1]])
