from types import SimpleNamespace

import pytest

from tests.view.support import (
    CHROMIUM_FLAGS,
    MARKUP,
    MORE_MARKUP,
    SETUPS,
    add_game,
    chromium,
    hosting,
    viewing,
    writing,
)


@pytest.fixture(scope="package")
def cup(tmp_path_factory):
    """A competition that no test changes, and its viewer."""
    folder = tmp_path_factory.mktemp("view") / "cup"
    with writing(folder) as archive:
        ids = {setup: add_game(archive, setup) for setup in SETUPS}
        for seed in range(100):
            add_game(archive, "iceberg", ["ada", "gus"] if seed % 10 else ["hal", "ben"], moves=4, seed=seed)
        ids["long"] = add_game(archive, "moscow-ice", moves=230, comment="depth 3\nsure of it")
        illegal = "illegal", "illegal move 'g@a9': off-board: 'a9' is not a tile of this board", "g@a9"
        ids["forfeit"] = add_game(archive, "arktia players=3", moves=12, forfeit=illegal)
        garbage = "protocol", MARKUP, MORE_MARKUP
        ids["markup"] = add_game(archive, "iceberg", [MARKUP, MORE_MARKUP], moves=6, forfeit=garbage, comment=MARKUP)
    with viewing(folder) as url:
        yield SimpleNamespace(folder=folder, ids=ids, url=url, count=len(ids) + 100)


@pytest.fixture(scope="package")
def browser():
    program = chromium()
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=60_000)
    with api.sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)
        yield launched
        launched.close()


@pytest.fixture(scope="package")
def window(browser, tmp_path_factory):
    """Its first tab stays open. The others share that one's process, and the scripts that it has compiled."""
    with browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        with hosting(tmp_path_factory.mktemp("empty")) as url:
            context.new_page().goto(url)
        yield context


@pytest.fixture
def page(window):
    """A tab that must end without a script error, a dialog, a breach of its policy or a request to another host."""
    tab, faults = window.new_page(), []
    tab.set_default_timeout(60_000)
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))

    def listen(message):
        caught = message.type == "warning" and "Failed to fetch" not in message.text and "network" not in message.text
        if caught or "Content Security Policy" in message.text:
            faults.append(message.text)

    tab.on("console", listen)
    yield tab
    tab.close()
    assert faults == []
