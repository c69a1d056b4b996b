// The finished games, newest first. Only the part of the list that is shown is ever loaded.

import { load, Store } from "./data.js";
import { address, fill, fillOnChange, html, table } from "./dom.js";
import { counted, ending, gameTitle, moment, number } from "./words.js";

const ROWS = 25;
const FILTERS = [
  ["bot", "Bot", (name) => name],
  ["game", "Game", gameTitle],
  ["ending", "Ending", ending],
];

export class GameList {
  #store = new Store();
  #selects = new Map();
  #verdicts = new Map();
  #marks = new Map();
  #checking = false;
  #count = html("small");
  #rows = html("div");
  #pager = html("nav", { class: "pager", "aria-label": "Pages of games" });
  #query;

  constructor() {
    const controls = FILTERS.map(([name, label]) => {
      const change = (event) => (location.hash = this.#link({ [name]: event.target.value, page: null }));
      this.#selects.set(name, html("select", { name, change }));
      return html("label", {}, label, this.#selects.get(name));
    });
    const filters = html("div", { class: "filters" }, controls);
    this.node = html(
      "section",
      { id: "games" },
      html("h2", {}, "Games", this.#count),
      filters,
      this.#rows,
      this.#pager,
    );
  }

  go(query) {
    this.#query = query;
  }

  async refresh(competition) {
    const query = this.#query;
    this.#showFilters(competition.filters);
    const matches = await this.#matches(competition, query);
    const total = matches ? matches.length : competition.count;
    const pages = Math.max(1, Math.ceil(total / ROWS));
    const page = Math.min(pages, Math.max(1, parseInt(query.get("page")) || 1));
    const newest = total - 1 - (page - 1) * ROWS;
    const wanted = Array.from({ length: Math.min(ROWS, newest + 1) }, (_, at) => matches?.[newest - at] ?? newest - at);
    const games = await Promise.all(wanted.map((at) => this.#game(competition, at)));

    fillOnChange(this.#count, total, () => number(total));
    fillOnChange(this.#rows, games, () => this.#table(games));
    const step = (words, to) => html("a", { href: to >= 1 && to <= pages && this.#link({ page: to }) }, words);
    const place = html("span", {}, `${number(page)} of ${counted(pages, "page")}`);
    fillOnChange(
      this.#pager,
      [page, pages, String(query)],
      () =>
        pages > 1 && [
          step("« Newest", page > 1 && 1),
          step("‹ Newer", page - 1),
          place,
          step("Older ›", page + 1),
          step("Oldest »", page < pages && pages),
        ],
    );
    this.#check();
  }

  #link(values) {
    return address("", { ...Object.fromEntries(this.#query), ...values });
  }

  #showFilters(filters) {
    for (const [name, , spell] of FILTERS) {
      const [select, chosen] = [this.#selects.get(name), this.#query.get(name) ?? ""];
      const values = [...new Set([...filters[name].map(([value]) => value), chosen])].filter(Boolean).sort();
      const option = (value) => html("option", { value }, value ? spell(value) : "any");
      fillOnChange(select, values, () => ["", ...values].map(option));
      if (select.value !== chosen) select.value = chosen;
    }
  }

  /** The numbers of the games that pass every filter, oldest first; null if there is no filter. */
  async #matches({ filters, count, origin }, query) {
    const lists = FILTERS.filter(([name]) => query.get(name)).map(([name]) => {
      const at = filters[name].findIndex(([value]) => value === query.get(name));
      return at < 0 ? [] : this.#store.get(`${name}/${at}.json`, `${origin} ${filters[name][at][1]}`);
    });
    const [first, ...others] = await Promise.all(lists);
    const sets = others.map((list) => new Set(list));
    return first?.filter((at) => at < count && sets.every((set) => set.has(at))) ?? null;
  }

  async #game({ page, count, origin }, at) {
    const part = Math.floor(at / page);
    return (await this.#store.get(`list/${part}.json`, `${origin} ${Math.min(count, (part + 1) * page)}`))[at % page];
  }

  #table(games) {
    this.#marks = new Map(games.map((game) => [game.id, html("td", { class: "verdict" })]));
    for (const game of games) this.#mark(game.id, game.verified ?? this.#verdicts.get(game.id));
    if (!games.length) return html("p", { class: "muted" }, "No game to show.");
    return gameTable(games, this.#marks);
  }

  #mark(id, verified) {
    const cell = this.#marks.get(id);
    if (!cell || verified === undefined) return;
    fill(cell, html("span", { class: verified ? "good" : "bad" }, verified ? "✓ verified" : "✗ damaged"));
  }

  /** The server verifies a record when it is asked to. One at a time leaves it free for the rest of the page. */
  async #check() {
    if (this.#checking) return;
    this.#checking = true;
    try {
      for (let id; this.node.isConnected && (id = [...this.#marks].find(([, cell]) => !cell.firstChild)?.[0]);) {
        const { verified } = await load(`checks/${id}.json`);
        if (this.#verdicts.size > 1000) this.#verdicts.clear();
        this.#verdicts.set(id, verified);
        this.#mark(id, verified);
      }
    } catch (error) {
      console.warn(error); // The next refresh tries again.
    }
    this.#checking = false;
  }
}

/** `marks` holds the cell that says whether a game's record verifies, where that is known. */
export function gameTable(games, marks = new Map()) {
  const headings = [["Game"], ["Seats and scores"], ["Ending"], ["Moves", "number"], ["Record"]];
  const rows = games.map((game) => row(game, marks.get(game.id) ?? html("td")));
  return table("games", headings, rows);
}

function row(game, verdict) {
  const href = address(`game/${game.id}`);
  const won = (seat) => game.places?.[seat] === 1 && game.places.some((place) => place > 1);
  const seat = (name, at) =>
    html(
      "span",
      { class: "seat" },
      html(won(at) ? "b" : "span", { class: "name" }, won(at) && "★ ", name),
      html("small", {}, game.scores[at]),
    );
  const kinds = [...new Set(game.forfeits.map(([, kind]) => ending(kind)))];
  const click = (event) => event.target.closest("a") || String(getSelection()) || (location.hash = href);
  return html(
    "tr",
    { click },
    html("td", {}, html("a", { href }, gameTitle(game.game)), html("small", {}, moment(game.started))),
    html("td", {}, game.seats.map(seat)),
    html("td", {}, ending(game.ending), kinds.length > 0 && html("small", {}, kinds.join(", "))),
    html("td", { class: "number" }, number(game.moves)),
    verdict,
  );
}
