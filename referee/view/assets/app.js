// Chooses the page for the address, and keeps it up to date.
// A page has `node`, `refresh(competition)` and `go(query)`, and may have `close()`.

import { CompetitionPage } from "./competition.js";
import { load } from "./data.js";
import { fill, fillOnChange, html } from "./dom.js";
import { GamePage } from "./game.js";
import { gameTable } from "./list.js";
import { number } from "./words.js";

const INTERVAL = 500;

const main = document.querySelector("main");
const connection = document.getElementById("connection");
const notices = document.getElementById("problems");
const preview = html("section");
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

function showReading({ reading: [done, total], newest }) {
  showConnection("", "Reading…");
  const words = `The server is reading the ledger: ${number(done)} of about ${number(total)} games.`;
  fillOnChange(notices, done, () => html("p", { class: "notice" }, words));
  const listed = page instanceof CompetitionPage ? newest : [];
  fillOnChange(preview, listed, () => listed.length > 0 && [html("h2", {}, "Newest games"), gameTable(listed)]);
  if (!preview.isConnected) fill(main, preview);
}

async function show(competition) {
  const { title, problems, live } = competition;
  fillOnChange(document.getElementById("title"), title, () => title);
  fillOnChange(notices, problems, () => problems.map((problem) => html("p", { class: "notice bad" }, problem)));
  if (!page.node.isConnected) fill(main, page.node);
  await page.refresh(competition);
  showConnection("", live ? "Connected" : "");
}

async function refresh() {
  again = busy;
  if (busy) return;
  busy = true;
  clearTimeout(timer);
  let live = true;
  try {
    const competition = await load("competition.json");
    live = competition.live ?? true;
    await (competition.reading ? showReading(competition) : show(competition));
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
