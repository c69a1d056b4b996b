"""Following real referees in a real browser, which is never reloaded."""

import json
import shlex
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.view.support import MARKUP, bot, running, viewing

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def allow(here):
    """Sets how many moves a `gate` bot may make in all."""
    Path("results").mkdir()
    Path("gate").touch()
    return lambda moves: Path("gate").write_bytes(b"." * moves)


def test_a_tournaments_game_appears_moves_and_ends_across_a_restart_of_the_viewer(page, here, allow):
    command = json.dumps(bot("", "gate", here / "gate")[1:])
    Path("cup.toml").write_text(
        f'game = "moscow-ice"\nformat = "round-robin"\nrounds = 1\nmax_moves = 120\nmove_time = 600\n'
        f"[bots.{json.dumps(MARKUP)}]\ncommand = {command}\n[bots.other]\ncommand = {command}\n"
    )
    board = page.locator("#board")
    with ExitStack() as referee:
        with viewing("results") as url:
            page.goto(url)
            expect(page.locator("main")).to_contain_text("No game has ended yet")
            page.evaluate("window.neverReloaded = true")
            referee.enter_context(running("tournament", "cup.toml", "--out", "results", "--jobs", 1))
            expect(page.locator(".cards a")).to_contain_text("move 0")
            allow(2)
            expect(page.locator(".cards a")).to_contain_text("move 4")
            page.locator(".cards a").click()
            expect(board).to_have_attribute("data-move", "4")
            expect(page.locator("#result")).to_have_text("In progress")
            allow(3)
            expect(board).to_have_attribute("data-move", "6")
        expect(page.locator("#connection")).to_have_text("Reconnecting…")
        allow(55)
        with viewing("results", urlsplit(url).port):
            expect(board).to_have_attribute("data-move", "110")
            expect(page.locator("#connection")).to_have_text("Connected")
            page.keyboard.press("ArrowLeft")
            allow(56)
            expect(page.locator("#place")).to_have_text("Move 109 of 112")
            page.keyboard.press("End")
            allow(1000)
            expect(page.locator("#verdict")).to_have_text("✓ Record verified")
            expect(board).to_have_attribute("data-move", "120")
            expect(page.locator("#moves li")).to_have_count(120)
            page.locator("#home").click()
            expect(page.locator(".games tbody tr")).to_have_count(2)
            expect(page.locator(".standings")).to_contain_text(MARKUP)
            expect(page.locator(".cards a")).to_have_count(0)
            assert page.evaluate("window.neverReloaded")


def test_a_daemons_game_goes_on_in_the_page_after_the_daemon_is_killed(page, here, allow):
    serve = "serve", "--game", "moscow-ice", "--out", "results", "--bind"
    gate = bot("", "gate", here / "gate")[1:]
    board = page.locator("#board")
    allow(1)
    with viewing("results") as url, ExitStack() as stack:
        daemon = stack.enter_context(running(*serve, "tcp://127.0.0.1:*"))
        endpoint = daemon.stdout.readline().split()[1]
        page.goto(url)
        for name in ("ada", "ben"):
            stack.enter_context(running("connect", endpoint, "--name", name, "--", *shlex.split(gate)))
        page.locator(".cards a").click()
        expect(board).to_have_attribute("data-move", "2")
        allow(3)
        expect(board).to_have_attribute("data-move", "6")
        daemon.kill()
        daemon.wait()
        stack.enter_context(running(*serve, endpoint))
        allow(10)
        expect(page.locator("#moves li").nth(9)).to_be_attached(timeout=120_000)
