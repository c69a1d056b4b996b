"""The cases that hold for any program which answers commands: the framing and the common commands."""

from functools import partial

from conformance.catalogue import Case
from conformance.suite import Check, ProgramSuite, Suite
from conformance.verdicts import Failure, Skip
from referee.wording import quote


def framing_checks(suite: Suite) -> dict[str, Check]:
    checks = {"script": script, "list-commands": _list_commands, "pipelining": _pipelining, "quit": _quit}
    return {name: partial(check, suite) for name, check in (checks | {"end-of-input": _end_of_input}).items()}


def script(suite: Suite, case: Case) -> None:
    talk, only = suite.talk, case.data.get("transport")
    if only and (only == "zeromq") != talk.wire.framed:
        raise Skip("it is for ZeroMQ only" if only == "zeromq" else "it does not apply to ZeroMQ")
    expected = case.data["replies"]
    writes = [text.encode("latin-1") for text in case.data["send"]]
    for wanted, reply in zip(expected, talk.exchange(writes, [(e["id"], e["to"]) for e in expected]), strict=True):
        if reply.ok != wanted.get("ok", reply.ok) or reply.text.strip() != wanted.get("text", reply.text.strip()):
            right = f"{'=' if wanted['ok'] else '?'} {wanted.get('text', '...')}"
            given = f"{'=' if reply.ok else '?'} {reply.text}".strip()
            raise Failure(f"it answered {wanted['to']} with {quote(given)}, not {quote(right)}")


def _list_commands(suite: Suite, _: Case) -> None:
    names = [line.strip() for line in suite.talk.tell("list_commands").split("\n")]
    for name in names:
        if len(name.split()) != 1:
            raise Failure(f"list_commands must give one name a line, not {quote(name)}")
    for name in names[:500]:
        if (known := suite.talk.tell(f"known_command {name}")) != "true":
            raise Failure(f"it lists {quote(name)}, but known_command answers {quote(known)} for it")


def _pipelining(suite: Suite, case: Case) -> None:
    commands = ["protocol_version", "no_such_command"] * (case.data["commands"] // 2)
    for command, reply in zip(commands, suite.talk.ask_all(commands), strict=True):
        if reply.ok != (command == "protocol_version"):
            raise Failure(f"it answered {command}, with id {reply.id}, by {'=' if reply.ok else '?'}")


def _quit(suite: Suite, _: Case) -> None:
    suite.talk.tell("quit")
    if isinstance(suite, ProgramSuite):
        _await_exit(suite, "quit")
    suite.hang_up()


def _end_of_input(suite: Suite, _: Case) -> None:
    if not isinstance(suite, ProgramSuite) or suite.program.framed:
        raise Skip("ZeroMQ has no end of input")
    suite.program.end_input()
    _await_exit(suite, "the end of its input")
    suite.hang_up()


def _await_exit(suite: ProgramSuite, event: str) -> None:
    if not suite.program.exits_within(suite.settings.timeout):
        raise Failure(f"it was still running {suite.settings.timeout:g} s after {event}")
