"""The parts of a competition, in a real browser."""

import json
import re
import shutil
from pathlib import Path

import pytest

from referee.records.entries import Folder
from referee.records.results import ResultReader
from tests.support import ROOT, json_lines, referee, wait_for
from tests.view.support import add_game, bot, data, hosting, running, viewing, writing

expect = pytest.importorskip("playwright.sync_api").expect

FORMAT_2 = ROOT / "tests/records/format-2"
LONG = "a-very-long-name-" * 6


def bots(*names):
    command = json.dumps(bot("", "talk", "hello")[1:])
    return "".join(f"[bots.{json.dumps(name, ensure_ascii=False)}]\ncommand = {command}\n" for name in names)


def test_an_export_of_an_event_has_its_groups_bracket_decisions_and_entrants(page, here):
    games = '[[games]]\ngame = "arktia"\n[[games]]\ngame = "iceberg"\nweight = 2\n'
    stages = '[[stages]]\nname = "heats"\ngroups = 2\nadvance = 3\n[[stages]]\nformat = "knockout"\n'
    Path("cup.toml").write_text(f"max_moves = 16\nrounds = 1\n{games}{stages}{bots('ada', 'ben', 'cy', '山田　太郎')}")
    referee("tournament", "cup.toml", "--out", "out")
    voided = next(ResultReader(Folder(Path("out"))).read()).entry["id"]
    referee("adjudicate", "out", "void", voided, "--reason", "<b>Power</b> cut")
    referee("adjudicate", "out", "penalise", "ada", "--points", 0.5, "--reason", "Late")
    referee("view", "out", "--export", "site")
    lines = json_lines(referee("standings", "out", "--json").stdout)
    with hosting(here / "site") as url:
        page.goto(url)
        names = [line["name"].replace("\\u3000", "\u3000") for line in lines]
        expect(page.locator(".standings tbody th > a")).to_have_text(names)
        expect(page.locator(".tabs a")).to_have_text(["Total", "Arktia", "Iceberg"])
        expect(page.locator(".group")).to_have_count(2)
        expect(page.locator(".group .through")).to_have_count(3)
        expect(page.locator(".round").first.locator(".tie")).to_contain_text(["bye", "Games"])
        expect(page.locator(".round").last.locator(".through a")).to_have_text(names[0])
        expect(page.locator(".decisions q")).to_have_text(["<b>Power</b> cut", "Late"])
        page.locator(".decisions a").click()
        expect(page.locator(".heading .notice")).to_have_text("This game counts for nobody: it is void.")
        expect(page.locator("#facts")).to_contain_text("Stageheats")
        page.go_back()
        page.locator(".standings").get_by_role("link", name="ada").click()
        (ada,) = (line for line in lines if line["name"] == "ada")
        figures = [str(ada["rank"]), f"{ada['points']:g}", f"{round(ada['rating']):+}", str(ada["games"])]
        expect(page.locator(".figures b")).to_have_text(figures)
        expect(page.locator("h1")).to_contain_text("penalty 0.5")
        expect(page.locator("#decisions")).to_contain_text("ada is penalised by 0.5 points")
        expect(page.locator(".opponents tbody tr")).to_have_count(len(ada["against"]))
        expect(page.locator(".ratings circle").nth(3)).to_be_attached()


def test_a_bots_forfeits_are_its_own_and_thirty_bots_can_be_read_on_a_phone(page, here):
    late, names = ("timeout", "no move within 1 s"), [f"{LONG}v1", f"{LONG}v2", *(f"bot-{n}" for n in range(28))]
    with writing("out") as archive:
        for at in range(0, 28, 2):
            add_game(archive, "moscow-ice players=4 partners=true", names[at : at + 4], moves=2)
        add_game(archive, "iceberg", ["bot-0", "bot-1"], moves=0, forfeit=late)
        add_game(archive, "iceberg", ["bot-1", "bot-0"], moves=0, forfeit=late)
        add_game(archive, "iceberg players=4", ["bot-0", "bot-1", "bot-2", "bot-3"], moves=0, forfeit=late)
    page.set_viewport_size({"width": 340, "height": 700})
    with viewing("out") as url:
        page.goto(f"{url}#/?bot=bot-0&ending=forfeit")
        expect(page.locator(".games tbody .bad")).to_have_text(["bot-0 forfeits: out of time"] * 2)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        page.locator(".standings tbody tr").last.scroll_into_view_if_needed()
        expect(page.locator(".standings").get_by_role("columnheader", name="Points")).to_be_in_viewport()
        for ending in ("v1", "v2"):
            name = page.locator(".standings").get_by_role("link", name=re.compile(f"{ending}$"))
            expect(name).to_have_text(re.compile(r"^.{10,40}….{10,40}$"))
            assert name.bounding_box()["height"] < 700 / 5
        page.locator(".of-crosstable").evaluate("(box) => (box.scrollIntoView(), box.scrollTo(9999, 9999))")
        expect(page.locator(".crosstable tbody td").last).to_be_in_viewport()
        expect(page.locator(".crosstable tbody th").last).to_be_in_viewport()
        expect(page.locator(".crosstable thead th").last).to_be_in_viewport()
        expect(page.locator(".crosstable")).to_contain_text("with 1")
        page.goto(f"{url}#/bot/bot-0")
        expect(page.locator("#own-forfeits li")).to_have_count(2)
        expect(page.locator(".games .seat").last).to_have_text(re.compile(r"v2\s\d+ & bot-1"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_byes_are_shown_with_the_points_that_they_give(page, here):
    Path("cup.toml").write_text(f'game = "iceberg"\nformat = "swiss"\nrounds = 1\nmax_moves = 4\n{bots(*"abc")}')
    referee("tournament", "cup.toml", "--out", "out")
    with viewing("out") as url:
        page.goto(url)
        expect(page.locator(".standings tr", has_text="1 bye").locator("td b")).to_have_text("1")
        expect(page.locator("#standings")).to_contain_text("Byes, each worth a set of draws")


def test_the_page_says_who_has_checked_in_and_what_comes_next(page, here):
    serve = '[serve]\nbind = "tcp://127.0.0.1:*"\nstart = 2999-01-01T00:00:00Z\n'
    Path("cup.toml").write_text(f'game = "iceberg"\n{serve}[bots.ann]\nremote = true\n[bots.bob]\nremote = true\n')
    with running("tournament", "cup.toml", "--out", "out") as tournament:
        endpoint = tournament.stdout.readline().split()[1]
        with viewing("out") as url, running("connect", endpoint, "--name", "ann", "--", "random"):
            page.goto(url)
            expect(page.locator("#check-in li")).to_have_text(["✓ ann", "absent: bob"])
            expect(page.locator("#start")).to_contain_text("Play starts")
            expect(page.locator("#next li").first).to_contain_text(re.compile("Round 1 · Iceberg(ann v bob|bob v ann)"))
            referee("view", "out", "--export", "site")
    assert json.loads(Path("site/data/live.json").read_text())["programme"]["absent"] == ["bob"]


def test_an_entrants_page_has_its_versions_and_the_rating_of_each(page):
    with viewing(FORMAT_2 / "entries") as url:
        page.goto(f"{url}#/bot/bob")
        expect(page.locator(".versions tbody tr")).to_contain_text([re.compile(r"present.*\+67"), "-177"])
        expect(page.locator(".ratings circle")).to_have_count(4)
        expect(page.locator(".ratings .change")).to_have_count(1)
        page.locator("select[name=bot]").select_option("cid")
        expect(page.locator("h1")).to_contain_text("withdrawn")
        expect(page.locator(".versions")).to_contain_text("it has no bot.toml")


def first_game(url, wanted=lambda row: True):
    return next(row["id"] for row in wait_for(lambda: data(url, "list/0.json")) if wanted(row))


def test_signed_seats_and_witnesses_are_named(page, here):
    with viewing(FORMAT_2 / "signed/out") as url:
        page.goto(f"{url}#/game/{first_game(url)}")
        expect(page.locator("#evidence")).to_contain_text(
            re.compile(r"ann \(seat \d\) are signed by the key [0-9a-f]{64}")
        )
    (ledger,) = (FORMAT_2 / "cosigned").rglob("ledger.jsonl")
    referee("view", ledger.parent, "--export", "site")
    assert Path("site/cosigned").read_bytes() == ledger.with_name("cosigned").read_bytes()
    with viewing("site") as url:
        page.goto(url)
        expect(page.locator("#witnesses li")).to_contain_text([": all ", ": the first "])


def test_a_game_whose_rules_are_not_at_hand_shows_its_moves_and_is_not_called_verified(page, here):
    (ledger,) = (FORMAT_2 / "program").rglob("ledger.jsonl")
    with viewing(shutil.copytree(ledger.parent, here / "out")) as url:
        game = first_game(url, lambda row: row["places"] and not row["game"].startswith("spiel"))
        page.goto(f"{url}#/game/{game}")
        expect(page.locator("#verdict")).to_have_text("Sealed, but not replayed")
        expect(page.locator(".heading .notice")).to_contain_text("--rules")
        expect(page.locator("#moves li")).to_have_count(data(url, f"games/{game}.json.gz")["moves"])
        assert data(url, "competition.json")["damaged"] == 0
