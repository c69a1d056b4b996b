// The first page: games in progress, the standings, the crosstable and the list of games.

import { load } from "./data.js";
import { address, drawing, fillOnChange, html, table } from "./dom.js";
import { GameList } from "./list.js";
import { intervalAxis, intervalPlot } from "./plots.js";
import { counted, ending, gameTitle, number, signed, stillness } from "./words.js";

const FIRST_LINES = 30;
const PAUSE_MS = 5000;

export class CompetitionPage {
  #heading = html("section");
  #live = html("section", { id: "live" });
  #standings = html("section", { id: "standings" });
  #crosstable = html("section", { id: "crosstable" });
  #proof = html("section", { id: "proof" });
  #cards = new Map();
  #allLines = false;
  #busyAt = 0;
  #list;
  #query;
  #refresh;

  constructor(refresh) {
    this.#refresh = refresh;
    this.#list = new GameList();
    const parts = [this.#heading, this.#live, this.#standings, this.#crosstable, this.#list.node, this.#proof];
    this.node = html("div", {}, parts);
  }

  go(query) {
    this.#query = query;
    this.#list.go(query);
  }

  async refresh(competition) {
    const chosen = Math.max(0, competition.tables.indexOf(this.#query.get("standings")));
    document.title = competition.title;
    fillOnChange(this.#heading, [competition.title, competition.count], () => heading(competition));
    fillOnChange(this.#proof, competition.key, () => proof(competition));
    await Promise.all([
      load(`standings/${chosen}.json`).then((standings) => this.#showStandings(standings, competition.tables, chosen)),
      load("live.json").then((live) => this.#showLive(live, competition.live)),
      this.#list.refresh(competition),
    ]);
  }

  #link(values) {
    return address("", { ...Object.fromEntries(this.#query), ...values });
  }

  #botLink(name) {
    const click = () => this.#list.node.scrollIntoView();
    return html("a", { href: this.#link({ bot: name, page: null }), class: "name", click }, name);
  }

  #showLive({ count, games }, running) {
    const drawn = running ? games.filter((game) => game.board) : [];
    const others = games.filter((game) => !drawn.includes(game));
    // A card stays while its board changes, or a click on it would be lost.
    this.#cards = new Map(drawn.map((game) => [game.id, this.#cards.get(game.id) ?? liveCard(game)]));
    for (const game of drawn) {
      const [board, caption] = this.#cards.get(game.id).children;
      const words = [gameTitle(game.game), `move ${game.moves}`, stillness(game.moved)].filter(Boolean).join(" · ");
      fillOnChange(board, game.board, () => drawing(game.board));
      fillOnChange(caption, words, () => words);
    }
    const link = (game) => html("li", {}, html("a", { href: address(`game/${game.id}`) }, versus(game)));
    const held = this.#live.offsetHeight;
    fillOnChange(
      this.#live,
      [count, games.map((game) => game.id), drawn.length],
      () =>
        count > 0 && [
          html(
            "h2",
            {},
            running ? "In progress" : "Unfinished at the time of export",
            html("small", {}, number(count)),
          ),
          html("div", { class: "cards" }, [...this.#cards.values()]),
          others.length > 0 && html("ul", { class: "others" }, others.map(link)),
        ],
    );
    // Between two games the section keeps its room, or all below it would jump up and down.
    const height = Math.max(held, this.#live.offsetHeight);
    if (count > 0) this.#busyAt = Date.now();
    this.#live.style.minHeight = running && Date.now() - this.#busyAt < PAUSE_MS ? `${height}px` : "";
  }

  #showStandings(standings, tables, chosen) {
    const { lines, crosstable } = standings;
    const shown = this.#allLines ? lines : lines.slice(0, FIRST_LINES);
    const tab = (name, at) =>
      html(
        "a",
        { href: this.#link({ standings: name }), "aria-current": at === chosen && "true" },
        name ? gameTitle(name) : "All games",
      );
    const click = () => {
      this.#allLines = true;
      this.#refresh();
    };
    const state = [standings, tables, shown.length, String(this.#query)];
    fillOnChange(
      this.#standings,
      state,
      () =>
        lines.length > 0 && [
          html("h2", {}, "Standings"),
          tables.length > 1 && html("nav", { class: "tabs", "aria-label": "Standings by game" }, tables.map(tab)),
          this.#standingsTable(standings, shown),
          shown.length < lines.length &&
            html("p", {}, html("button", { click }, `Show all ${number(lines.length)} bots`)),
          standings.notes.map((note) => html("p", { class: "notice" }, note)),
          html(
            "p",
            { class: "note" },
            "A game is worth one point: the share of opponents beaten, with a tie as half. ",
            `Tie-breaks: ${standings.tie_breaks}. Ratings are on the Elo scale; a bar is a 95% interval.`,
          ),
        ],
    );
    fillOnChange(
      this.#crosstable,
      state,
      () =>
        lines.length > 1 && [
          html(
            "h2",
            {},
            "Crosstable",
            crosstable.length < lines.length && html("small", {}, `first ${crosstable.length}`),
          ),
          this.#crossTable(crosstable, lines),
          html("p", { class: "note" }, "How often the row's bot finished above, level with and below the column's."),
        ],
    );
  }

  #standingsTable({ rated, groups }, lines) {
    const range = [Math.min(...lines.map((line) => line.low)), Math.max(...lines.map((line) => line.high))];
    const cell = (value, kind = "number") => html("td", { class: kind }, value);
    const forfeits = (line) => Object.entries(line.forfeits).map(([kind, count]) => `${number(count)} ${ending(kind)}`);
    const rating = (line) => [
      cell([signed(line.rating), html("small", {}, `${signed(line.low)} to ${signed(line.high)}`)], "number rating"),
      cell(intervalPlot(line, range), "interval"),
    ];
    const row = (line) =>
      html(
        "tr",
        {},
        cell(line.rank),
        html("th", { scope: "row" }, this.#botLink(line.name), groups > 1 && html("small", {}, `group ${line.group}`)),
        cell(html("b", {}, number(line.points))),
        rated && rating(line),
        [line.games, line.wins, line.draws, line.losses].map((count) => cell(number(count))),
        cell(forfeits(line).join(", "), "muted"),
      );
    const ratingHeadings = rated
      ? [
          ["Rating", "number"],
          [intervalAxis(range), "interval"],
        ]
      : [];
    const counts = ["Games", "Won", "Drawn", "Lost"].map((words) => [words, "number"]);
    const headings = [["#", "number"], ["Bot"], ["Points", "number"], ...ratingHeadings, ...counts, ["Forfeits"]];
    return table("standings", headings, lines.map(row));
  }

  #crossTable(crosstable, lines) {
    const cell = (met, row, column) => {
      if (!met) return html("td", { class: "muted" }, row === column ? "" : "·");
      const [above, level, below] = met;
      const lead = (above - below) / (above + level + below);
      const title = `${lines[row].name} against ${lines[column].name}: ${above} above, ${level} level, ${below} below`;
      const node = html("td", { title, class: lead < 0 ? "behind" : "ahead" }, met.join("–"));
      node.style.setProperty("--lead", `${Math.abs(lead) * 40}%`);
      return node;
    };
    const rows = crosstable.map((results, row) =>
      html(
        "tr",
        {},
        html("th", { scope: "row" }, html("span", { class: "muted" }, `${row + 1} `), this.#botLink(lines[row].name)),
        results.map((met, column) => cell(met, row, column)),
      ),
    );
    const column = (_, at) => [html("abbr", { title: lines[at].name }, at + 1)];
    return table("crosstable", [["Bot"], ...crosstable.map(column)], rows);
  }
}

const versus = (game) => `${gameTitle(game.game)}: ${game.seats.join(" v ")}`;

function liveCard(game) {
  return html("a", { href: address(`game/${game.id}`), "aria-label": versus(game) }, html("div"), html("span"));
}

function heading({ title, count, filters, live }) {
  const games = filters.game.map(([name]) => gameTitle(name)).join(", ");
  const facts = `${counted(count, "game")} · ${counted(filters.bot.length, "bot")} · ${games}`;
  const none = live ? "No game has ended yet. This page shows them as they come." : "No game has ended.";
  return [html("h1", {}, title), html("p", { class: "muted" }, count ? facts : none)];
}

function proof({ key }) {
  const file = (name) => html("a", { href: name, download: name }, name);
  return (
    key && [
      html("h2", {}, "Check it yourself"),
      html("p", {}, "The ledger names this key. Compare it with the one that the organiser has published."),
      html("p", {}, html("code", { class: "key" }, key)),
      html(
        "p",
        {},
        [
          "Download a game's record, or the ",
          file("checkpoint"),
          " and ",
          file("ledger.jsonl"),
          " with every record, ",
        ],
        ["and run ", html("code", {}, "referee verify PATH --key KEY"), "."],
      ),
    ]
  );
}
