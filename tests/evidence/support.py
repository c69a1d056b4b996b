"""A daemon and its entrants in one process, with no sockets: real tables, ledgers, keys and evidence folders."""

from collections import deque
from pathlib import Path

from protocol.framing import CommandReader, Reply
from protocol.joining import Join
from referee.evidence.audit import Basis, Holdings, audit
from referee.evidence.claim import read_claim, save_claim
from referee.evidence.courier import Courier
from referee.evidence.entrant import Entrant, Wishes
from referee.evidence.exhibits import proved_by
from referee.evidence.keeper import Notices
from referee.evidence.keyring import Keyring
from referee.evidence.registrar import Registrar, new_challenge
from referee.evidence.steps import DONE
from referee.evidence.store import find_stores
from referee.games import new_game
from referee.match.table import Table
from referee.records.archive import Archive
from referee.records.entries import Folder
from tests.records.support import CLOCK, KEY

ADDRESS = "tcp://referee:7400"


class Client:
    """`connect` and its bot, which plays `script` and then the first legal move. To a table it is a player."""

    def __init__(self, name, *script, home=None, **wishes):
        self.name, self.script, self.home = name, deque(script), Path(home or name)
        self.wishes = Wishes(**wishes)
        self.results, self.warnings, self.bot_heard, self.said = [], [], [], []
        self.commands, self.entrant = "set_legal_moves play genmove", None
        self.restart()

    def restart(self):
        if self.entrant:
            self.entrant.close()
        notices = Notices(self.results.append, self.warnings.append)
        self.entrant = Entrant(ADDRESS, self.wishes, notices, ("--key", "--unsigned"), Keyring(self.home))

    @property
    def evidence(self):
        return self.home / "evidence"

    @property
    def store(self):
        (store,) = find_stores(self.evidence)
        return store

    def send(self, text):
        """One command, and its reply."""
        (command,) = CommandReader().feed_frame(text.encode())
        step = self.entrant.take(command)
        reply = step.finish(DONE if step.for_bot is None else Reply(None, True, self._bot(*step.for_bot.split())))
        self.said.append((command.name, reply))
        return reply

    def _bot(self, name, *words):
        self.bot_heard.append(" ".join([name, *words]))
        if name == "set_legal_moves":
            self.legal = words
        if name == "genmove":
            return self.script.popleft() if self.script else self.legal[0]
        return self.commands.replace(" ", "\n") if name == "list_commands" else ""

    def audit(self, root="results"):
        """The faults by basis, and what a third party finds proved by the claim."""
        findings = audit(Holdings(self.store), Folder(Path(root)))
        texts = {basis: [finding.text for finding in findings if finding.basis is basis] for basis in Basis}
        self.notes = texts.pop(Basis.NOTE)
        self.claim = read_claim(save_claim(self.home / "claim.json", [f.exhibits for f in findings]).read_bytes())
        return {basis.name: lines for basis, lines in texts.items() if lines}, proved_by(self.claim, KEY.verifier)


class Link:
    def __init__(self, organiser, client, joined):
        self.organiser, self.client, self.joined = organiser, client, joined
        self.commands = client.send("list_commands").text.split()
        self.is_up = True

    def tell(self, commands):
        self.organiser.queue.append((self, commands))

    def ask(self, commands, allowance):
        self.tell(commands)

    def spent(self):
        return 0

    def expel(self, *why):
        self.is_up = False


class Organiser:
    """It is honest until a test sets `tamper`, or changes a contest or the folder. It has the real signing key."""

    def __init__(self, root="results", key=KEY, require_signatures=False):
        self.archive = Archive(Path(root), key)
        self.registrar = Registrar(self.archive, require_signatures=require_signatures)
        self.courier = Courier(self.archive, lambda name, game_id: None)
        self.queue, self.links, self.keeps_journal = deque(), [], True
        self.tamper = lambda client, command: command

    def close(self, clean=True):
        self.archive.close(clean=clean)

    def admit(self, client, pinned=None):
        challenge = new_challenge()
        reply = Reply(None, True, self.registrar.introduction(client.name, challenge))
        join = client.entrant.introduce(lambda _: reply, Join(client.name))
        link = Link(self, client, self.registrar.admit(Join.parse(join.command().split()[1:]), challenge, pinned))
        self.deliver(link)
        return link

    def deliver(self, link):
        while link.joined and link.is_up:
            commands = self.courier.serve(link.client.name, link.joined.key, link.client.send("lacking").text)
            if not [link.client.send(command) for command in commands]:
                return

    def seat(self, *clients, setup="moscow-ice", max_moves=12, **terms):
        self.links = [self.admit(client) for client in clients]
        keys = [link.joined and link.joined.key for link in self.links]
        terms = {"keys": keys, "format": 2, **terms} if any(keys) else terms
        names, clocks = [client.name for client in clients], [CLOCK] * len(clients)
        self._lay(self.archive.create(new_game(setup), names, clocks, max_moves=max_moves, **terms))
        for seat in range(1, len(clients) + 1):
            self.table.ready(seat)
        return self.contest

    def resume(self, contest, *clients):
        """As after a restart."""
        self.links = [self.admit(client) for client in clients]
        self._lay(contest)
        self._show_terms()
        self.table.restart()
        for seat in range(1, len(clients) + 1):
            self.table.ready(seat)

    def run(self, until=lambda: False):
        while self.queue and not until():
            item = self.queue.popleft()
            if callable(item):
                item()
                continue
            link, commands = item
            commands = [self.tamper(link.client, command) for command in commands] if link.is_up else []
            replies = [(command, link.client.send(command)) for command in commands if command]
            for command, reply in replies:
                if link.is_up and (not reply.ok or reply is replies[-1][1]):
                    self.table.answered(self.links.index(link) + 1, command, reply, 1000)
            if self.contest.begun and self.keeps_journal:
                self.archive.journal(self.contest)

    def run_to(self, moves):
        self.run(lambda: self.contest.moves >= moves)
        self.queue.clear()

    def seal(self):
        self.archive.finish(self.contest)
        (stored,) = self.archive.commit()
        self.table.close(stored.receipt.token())
        self.run()
        for link in self.links:
            self.deliver(link)
        return stored

    def play(self, *clients, **terms):
        self.seat(*clients, **terms)
        self.run()
        return self.seal()

    def _lay(self, contest):
        self.contest, self.table = contest, Table(contest, self.links, self)

    def _show_terms(self):
        self.archive.commit()
        self.table.entered(self.archive.receipt(self.archive.start_index(self.contest.terms.id)).token())

    def accepted(self):
        for link in self.links:
            if link.joined:
                self.registrar.enter(link.client.name, link.joined)
        self.archive.start(self.contest)
        if self.contest.terms.keys:
            self.queue.append(self._show_terms)

    def declined(self, seat, reason):
        raise AssertionError(reason)

    def forfeited(self, *about):
        pass

    def broke(self, error):
        raise error

    def finished(self):
        pass
