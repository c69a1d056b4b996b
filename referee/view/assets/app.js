// Chooses the page for the address, and keeps it up to date.
// A page has `node`, `refresh(competition)` and `go(query)`, and may have `close()`.

import { CompetitionPage } from "./competition.js";
import { load } from "./data.js";
import { fill, fillOnChange, html } from "./dom.js";
import { GamePage } from "./game.js";

const INTERVAL = 500;

const main = document.querySelector("main");
const connection = document.getElementById("connection");
let page, path, timer;
let busy = false;
let again = false;

function route() {
  const [, wanted, text] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const query = new URLSearchParams(text);
  if (wanted !== path) {
    path = wanted;
    page?.close?.();
    page = path.startsWith("game/") ? new GamePage(path.slice(5), refresh) : new CompetitionPage(refresh);
    fill(main, page.node);
    scrollTo(0, 0);
  }
  page.go(query);
  refresh();
}

function showConnection(state, words) {
  connection.className = state;
  fillOnChange(connection, words, () => words);
}

async function refresh() {
  again = busy;
  if (busy) return;
  busy = true;
  clearTimeout(timer);
  let live = true;
  try {
    const competition = await load("competition.json");
    live = competition.live;
    const title = document.getElementById("title");
    fillOnChange(title, competition.title, () => competition.title);
    fillOnChange(document.getElementById("problems"), competition.problems, () =>
      competition.problems.map((problem) => html("p", { class: "notice bad" }, problem)),
    );
    await page.refresh(competition);
    showConnection(live ? "live" : "", live ? "Connected" : "");
  } catch (error) {
    console.warn(error);
    live = true;
    showConnection("lost", "Reconnecting…");
  }
  busy = false;
  if (again) refresh();
  else if (live) timer = setTimeout(() => document.hidden || refresh(), INTERVAL);
}

addEventListener("hashchange", route);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
route();
