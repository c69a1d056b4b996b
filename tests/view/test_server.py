import asyncio
import json
import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp.test_utils import make_mocked_request

from referee.games import new_game
from referee.match.terms import DEFAULT_CLOCK
from referee.records.entries import Folder
from referee.records.keys import SigningKey
from referee.view import catalogue, replay
from referee.view.server import Viewer
from referee.view.site import Site
from tests.support import json_lines, referee, refusal, wait_for
from tests.view.support import KEY, add_game, contents, data, flip_a_byte, request, viewing, writing

SECRET = b"nobody may read this"


def site_of(folder):
    site = Site(Folder(folder), "", live=True)
    site.catalogue.refresh()
    return site


@pytest.fixture
def small(here):
    """The records of three games in `out`."""
    with writing("out") as archive:
        return [here / f"out/records/{add_game(archive, 'iceberg', moves=20, seed=seed)}.rec" for seed in range(3)]


def test_standings_are_those_of_the_command(cup):
    tables = data(cup.url, "competition.json")["tables"]
    assert tables == ["", "arktia", "iceberg", "moscow-ice", "snowman-meltdown"]
    for number, flags in ((0, []), (1, ["--game", "arktia"]), (2, ["--game", "iceberg"])):
        printed = json_lines(referee("standings", cup.folder, "--json", *flags).stdout)
        served = data(cup.url, f"standings/{number}.json")
        keys = "name", "rank", "games", "points", "rating", "low", "high"
        assert [[line[key] for key in keys] for line in served["lines"]] == [
            [line[key] for key in keys] for line in printed
        ]
        against = [printed[0]["against"].get(line["name"]) for line in printed]
        assert served["crosstable"][0] == [met and list(met.values()) for met in against]


def test_only_reading_is_allowed(cup):
    before = contents(cup.folder)
    for method in ("POST", "PUT", "DELETE", "PATCH"):
        assert request(cup.url, "/checkpoint", method)[0].status == 405
    response, body = request(cup.url, "/ledger.jsonl", "HEAD")
    assert (response.getheader("Content-Length"), body) == (str(len(before["ledger.jsonl"])), b"")
    assert request(cup.url, "/checkpoint")[1] == before["checkpoint"]
    assert contents(cup.folder) == before


def test_an_unchanged_file_is_not_sent_again(cup):
    tag = request(cup.url, "/data/competition.json")[0].getheader("ETag")
    assert request(cup.url, "/data/competition.json", headers={"If-None-Match": tag})[0].status == 304
    assert request(cup.url, "/data/live.json", headers={"If-None-Match": tag})[0].status == 200


def test_no_request_reads_outside_the_folder_or_a_stray_file_in_it(small, here):
    (here / "secret").write_bytes(SECRET)
    (here / "out/notes.txt").write_bytes(SECRET)
    small[0].unlink()
    small[0].symlink_to(here / "secret")
    small[1].unlink()
    os.mkfifo(small[1])
    paths = [
        *("/../secret", "/%2e%2e/secret", "/records/../../secret", "/records/..%2f..%2fsecret", f"/{here}/secret"),
        *("/assets/../server.py", "/assets/..%2fserver.py", "/notes.txt", "/records/", "/live/", "/%00", "/%ff"),
        *("/data/games/../../../secret", "/data/list/99.json", "/data/bot/99.json", "/data/standings/9.json"),
        *(f"/records/{small[0].name}", f"/records/{small[1].name}", f"/data/games/{small[2].stem}.7.json.gz"),
    ]
    with viewing("out") as url:
        assert {path: request(url, path)[0].status for path in paths} == dict.fromkeys(paths, 404)
        assert "symbolic link" in data(url, f"games/{small[0].stem}.json.gz")["damage"]
        assert request(url, f"/records/{small[2].name}")[1] == small[2].read_bytes()
        (here / "out/records").rename(here / "elsewhere")
        (here / "out/records").symlink_to(here / "elsewhere")
        assert request(url, f"/records/{small[2].name}")[0].status == 404
        assert data(url, f"games/{small[2].stem}.json.gz")["state"] == "damaged"


def test_a_record_must_be_the_one_that_the_ledger_entered_under_its_key(small, here):
    with writing("other", SigningKey(bytes(32))) as archive:
        foreign = here / f"other/records/{add_game(archive, 'iceberg')}.rec"
    games, genuine = site_of(here / "out").games, small[0].read_bytes()
    for change, cause in (
        (lambda path: shutil.copy(small[1], path), "not the record that the ledger entered"),
        (lambda path: shutil.copy(foreign, path), f"not by {KEY.verifier}"),
        (flip_a_byte, "event"),
        (os.unlink, "No such file"),
    ):
        small[0].write_bytes(genuine)
        assert games.damage(small[0].stem) is None
        change(small[0])
        assert cause in games.damage(small[0].stem)
        assert "replay" not in games.page(small[0].stem)
        assert games.page(small[1].stem)["state"] == "verified"


def test_a_rewritten_ledger_is_reported_and_so_is_the_game_that_it_misstates(small, here):
    ledger = here / "out/ledger.jsonl"
    assert site_of(here / "out").catalogue.problems == []
    ledger.write_text(ledger.read_text().replace('"ada"', '"eve"', 1))
    site = site_of(here / "out")
    (problem,) = site.catalogue.problems
    assert "rewritten" in problem
    assert [bool(site.games.damage(path.stem)) for path in small] == [True, False, False]


def test_games_before_a_damaged_line_are_still_shown(small, here):
    ledger = here / "out/ledger.jsonl"
    ledger.write_bytes(ledger.read_bytes()[:-20] + b"\n")
    site = site_of(here / "out")
    assert site.catalogue.problems[0].startswith("No later game can be shown: the ledger is damaged at line 7")
    assert [site.games.page(path.stem)["state"] for path in small] == ["verified", "verified", "open"]


def test_a_folder_that_is_filled_or_made_anew_is_read_again(here):
    os.mkdir("out")
    viewer = Viewer(Folder(here / "out"))
    viewer.refresh()
    assert (viewer.site.catalogue.count, viewer.site.catalogue.problems) == (0, [])
    for count in (2, 3, 1):
        shutil.rmtree("out")
        with writing("out") as archive:
            ids = [add_game(archive, "iceberg", moves=4) for _ in range(count)]
        viewer.refresh()
        assert (list(viewer.site.catalogue.numbers), viewer.site.catalogue.problems) == (ids, [])


def test_a_journal_is_shown_as_far_as_it_is_a_game(here):
    with writing("out") as archive:
        contest = archive.create(new_game("iceberg"), ["a", "b"], [DEFAULT_CLOCK] * 2)
        archive.start(contest)
        contest.begin(["", ""])
        contest.move("@b2", 1)
        contest.events.append({"type": "move", "seat": 9, "move": "@i9", "us": 1})
        archive.journal(contest)
    games = site_of(here / "out").games
    for _ in range(2):
        assert [step["move"] for step in games.page(contest.terms.id)["replay"]["steps"]] == ["@b2"]
        assert games.live()["games"][0]["moves"] == 1


def test_a_game_beyond_the_limit_is_replayed_up_to_it(small, here, monkeypatch):
    monkeypatch.setattr(replay, "MOST_REPLAYED", 5)
    page = site_of(here / "out").games.page(small[0].stem)
    assert (page["moves"], len(page["replay"]["steps"])) == (20, 5)


def test_new_games_are_taken_in_while_it_serves(small):
    with viewing("out") as url:
        with writing("out") as archive:
            add_game(archive, "arktia", ["new", "ada"])
        wait_for(lambda: "new" in [line["name"] for line in data(url, "standings/0.json")["lines"]])
        assert data(url, "competition.json")["problems"] == []


def test_wrong_arguments_get_one_line(small, here):
    assert "no such folder" in refusal("view", "nowhere")
    assert "referee show" in refusal("view", small[0])
    assert "has no ledger" in refusal("view", ".")
    assert "does not serve" in refusal("view", "out", "--export", "site", "--port", "1")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("view", "out", "--port", taken.getsockname()[1])


def test_progress_is_answered_while_a_ledger_is_first_read(small, here, monkeypatch):
    monkeypatch.setattr(catalogue, "_PROGRESS_STEP", 2)
    viewer = Viewer(Folder(here / "out"))

    def overview():
        asked = make_mocked_request("GET", "/", match_info={"name": "data/competition.json"})
        with ThreadPoolExecutor() as pool:  # The browser's driver may hold this thread's event loop.
            return json.loads(pool.submit(asyncio.run, viewer.answer(asked)).result().body)

    add, seen = viewer.site.catalogue.tables.add, []

    def add_and_look(result):
        if viewer.site.catalogue.count == 3:
            seen.append(overview())
        add(result)

    monkeypatch.setattr(viewer.site.catalogue.tables, "add", add_and_look)
    viewer.refresh()
    assert [(answer["reading"], len(answer["newest"])) for answer in seen] == [([2, 3], 3)]
    assert overview()["count"] == 3
