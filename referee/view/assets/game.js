// The page of one game: its result, whether it verifies, and its replay.

import { load, Missing } from "./data.js";
import { address, drawing, fill, fillOnChange, html, table } from "./dom.js";
import { forfeitWords } from "./moves.js";
import { Replay } from "./replay.js";
import { counted, DICE, ending, gameTitle, moment, outcome, stillness } from "./words.js";

export class GamePage {
  #heading = html("section", { class: "heading" });
  #stage = html("div");
  #facts = html("section", { id: "facts" });
  #id;
  #game;
  #replay;
  #move;
  #retry;
  #readAt = 0;

  constructor(id, retry) {
    this.#id = id;
    this.#retry = retry;
    this.node = html("div", {}, this.#heading, this.#stage, this.#facts);
  }

  go(query) {
    const move = parseInt(query.get("move"));
    this.#move = isNaN(move) ? null : move;
    this.#replay?.open(this.#move);
  }

  close() {
    this.#replay?.close();
  }

  async refresh(competition) {
    // A finished game changes only if its record is damaged or mended.
    const settled = this.#game && this.#game.state !== "open" && Date.now() - this.#readAt < 10000;
    if (!settled) await this.#read(competition);
    await this.#replay?.draw();
  }

  async #read({ live, title }) {
    let game;
    try {
      if (!/^[\w-]+$/.test(this.#id)) throw new Missing();
      game = await load(`games/${this.#id}.json.gz`);
    } catch (error) {
      if (!(error instanceof Missing)) throw error;
    }
    if (!this.node.isConnected) return;
    [this.#game, this.#readAt] = [game, Date.now()];
    if (!game?.replay) {
      this.close();
      this.#replay = null;
      fill(this.#stage);
    }
    if (!game) {
      fillOnChange(this.#heading, null, () => [
        html("h1", {}, "No such game"),
        html("a", { href: address("") }, "All games"),
      ]);
      fillOnChange(this.#facts, null, () => null);
      return;
    }
    const tokens = game.tokens.map((token) =>
      drawing(`<svg xmlns="http://www.w3.org/2000/svg" class="token" viewBox="-11 -11 22 22">${token}</svg>`),
    );
    const token = (seat) => tokens[seat - 1].cloneNode(true);
    const state = [game.state, game.damage, stillness(game.moved), game.replay?.forfeits.length];
    document.title = `${game.seats.join(" v ")} · ${gameTitle(game.game)} · ${title}`;
    fillOnChange(this.#heading, state, () => heading(game, live));
    fillOnChange(this.#facts, state, () => facts(game, token));
    if (this.#replay) {
      this.#replay.update(game);
    } else if (game.replay) {
      this.#replay = new Replay(token, this.#retry);
      fill(this.#stage, this.#replay.node);
      this.#replay.update(game);
      this.#replay.open(this.#move);
    }
  }
}

function download(game) {
  return (
    game.file &&
    html("a", { class: "button", href: `records/${game.id}.rec`, download: `${game.id}.rec` }, "Download record")
  );
}

function heading(game, live) {
  const [kind, verdict] = {
    verified: ["good", "✓ Record verified"],
    damaged: ["bad", "✗ Record damaged"],
    open: ["muted", "No record yet"],
  }[game.state];
  const unfinished = live
    ? ["In progress", stillness(game.moved)].filter(Boolean).join(", ")
    : "Unfinished at the time of export";
  const result = game.state === "open" ? unfinished : `${outcome(game)} · ${counted(game.moves, "move")}`;
  const forfeit = (event) => [
    " · ",
    html("a", { href: address(`game/${game.id}`, { move: event.after }) }, forfeitWords(game, event)),
  ];
  const cut = game.replay && game.moves > game.replay.steps.length;
  return [
    html(
      "div",
      {},
      html("h1", {}, `${gameTitle(game.game)}: `, html("span", { class: "versus" }, game.seats.join(" v "))),
      html(
        "p",
        { id: "result" },
        game.state === "damaged" && "The ledger says: ",
        result,
        game.replay?.forfeits.map(forfeit),
      ),
    ),
    html("p", { class: "seal" }, html("span", { id: "verdict", class: kind }, verdict), download(game)),
    game.damage &&
      html("p", { class: "notice bad" }, `This record does not verify, so it is not replayed: ${game.damage}.`),
    game.state === "open" && !game.replay && html("p", { class: "notice" }, "This game cannot be set up here."),
    cut && html("p", { class: "notice" }, `Only the first ${counted(game.replay.steps.length, "move")} are replayed.`),
  ];
}

function facts(game, token) {
  const pairs = (values) =>
    Object.entries(values ?? {})
      .map(([name, value]) => `${name}=${value}`)
      .join(" ");
  const code = (text) => text && html("code", { class: "key" }, text);
  const seat = (name, at) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, token(at + 1), html("a", { class: "name", href: address("", { bot: name }) }, name)),
      [game.places?.[at], game.scores?.[at]].map((value) => html("td", { class: "number" }, value)),
      html("td", {}, game.clocks?.[at]),
    );
  const forfeits = game.forfeits?.map(([at, kind]) => `${game.seats[at - 1]}: ${ending(kind)}`);
  const entries = [
    ["Forfeits", forfeits?.join("; ")],
    ["Started", moment(game.started)],
    ["Options", pairs(game.options)],
    ["Dice", DICE.get(game.dice)],
    ["Round", game.labels?.round],
    ["Designer", game.replay?.designer],
    ["Id", code(game.id)],
    [game.state === "verified" ? "Signed by" : "The ledger's key", code(game.key)],
    ["SHA-256", code(game.hash)],
  ];
  const checked = "The seal, every move, the dice, the clocks and the result were checked, and match the ledger. ";
  return [
    html("h2", {}, "About this game"),
    table("seats", [["Seat"], ["Place", "number"], ["Score", "number"], ["Clock"]], game.seats.map(seat)),
    html(
      "dl",
      {},
      entries.map(([term, value]) => (value ? [html("dt", {}, term), html("dd", {}, value)] : null)),
    ),
    game.state === "verified" &&
      html(
        "p",
        { class: "note" },
        checked,
        "To rely on no server, download the record and run ",
        html("code", {}, "referee verify"),
        ".",
      ),
  ];
}
