// Moves and forfeits in words, and the list of them.

import { address, fill, html, svg } from "./dom.js";
import { duration, ending, FORFEIT_RULES } from "./words.js";

const MOST_ROWS = 2000;
const DRAWN = new Map([
  ["opening", "drawn by the dice, as the opening"],
  ["forfeit", "drawn by the dice, for a seat that has forfeited"],
]);

function die() {
  const pips = [6, 11, 16].map((at) => svg("circle", { cx: at, cy: at, r: 1.8 }));
  const face = svg("rect", { x: 1.5, y: 1.5, width: 19, height: 19, rx: 4 });
  return svg("svg", { class: "token die", viewBox: "0 0 22 22", role: "img", "aria-label": "Dice" }, face, pips);
}

export function stepWords(game, step, token) {
  const who = step.seat ? [html("b", { class: "name" }, game.seats[step.seat - 1]), " "] : null;
  const words = step.words || (step.seat ? `plays ${step.move}` : `The dice give ${step.move}`);
  const clock = [step.us != null && duration(step.us), step.left != null && `${duration(step.left)} left`];
  const details = [...clock, DRAWN.get(step.drawn)].filter(Boolean).map((detail) => ` · ${detail}`);
  return [
    step.seat ? token(step.seat) : die(),
    html(
      "span",
      { class: "words" },
      who,
      words,
      html("small", {}, html("code", {}, step.move), details),
      step.comment && html("q", {}, step.comment),
    ),
  ];
}

export const forfeitWords = (game, { seat, kind }) => `${game.seats[seat - 1]} forfeits: ${ending(kind)}`;

export function forfeitReport(game, forfeit) {
  const entry = (term, value) => [html("dt", {}, term), html("dd", {}, value)];
  return html(
    "div",
    { class: "notice bad forfeit" },
    html("h3", {}, forfeitWords(game, forfeit)),
    html(
      "dl",
      {},
      entry("It sent", forfeit.sent ? html("code", {}, forfeit.sent) : "nothing"),
      entry("Cause", forfeit.detail),
      entry("Rule", FORFEIT_RULES.get(forfeit.kind)),
    ),
    html("details", {}, html("summary", {}, "The position on the board, as text"), html("code", {}, forfeit.position)),
  );
}

/** Of a very long game, it holds the moves around the present one. */
export class MoveList {
  node = html("ol", { id: "moves" });
  #rows = [];
  #first = 1;
  #forfeits = 0;
  #game;
  #token;
  #seek;

  constructor(token, seek) {
    [this.#token, this.#seek] = [token, seek];
  }

  update(game) {
    const { steps, forfeits } = game.replay;
    this.#game = game;
    const grown = forfeits.length === this.#forfeits && steps.length >= this.#first - 1 + this.#rows.length;
    this.#forfeits = forfeits.length;
    if (grown) this.#extend();
    else this.#restart(1);
  }

  select(move) {
    const place = Math.max(1, move) - this.#first;
    if (place < 0 || place >= MOST_ROWS) this.#restart(Math.max(1, move - MOST_ROWS / 2));
    this.node.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = this.#rows[move - this.#first];
    row?.setAttribute("aria-current", "step");
    // Only the list scrolls, and only if it must: the page stays where the reader put it.
    const top = row?.offsetTop ?? 0;
    const { scrollTop, clientHeight } = this.node;
    if (top < scrollTop || top + (row?.offsetHeight ?? 0) > scrollTop + clientHeight)
      this.node.scrollTop = top - clientHeight / 3;
  }

  #restart(first) {
    [this.#first, this.#rows] = [first, []];
    fill(this.node, this.#forfeitRows(first - 1));
    this.#extend();
  }

  #extend() {
    const { steps } = this.#game.replay;
    for (let move = this.#first + this.#rows.length; move <= steps.length && this.#rows.length < MOST_ROWS; move++) {
      const words = stepWords(this.#game, steps[move - 1], this.#token);
      const row = this.#row(move, "", html("span", { class: "count" }, move), words);
      this.#rows.push(row);
      this.node.append(row, ...this.#forfeitRows(move));
    }
  }

  #forfeitRows(move) {
    const forfeits = this.#game.replay.forfeits.filter((forfeit) => forfeit.after === move);
    const words = (forfeit) => [
      this.#token(forfeit.seat),
      html("b", { class: "words" }, forfeitWords(this.#game, forfeit)),
    ];
    return forfeits.map((forfeit) => this.#row(move, "bad", html("span", { class: "count" }, "✗"), words(forfeit)));
  }

  #row(move, kind, ...children) {
    const click = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#seek(move);
    };
    const href = address(`game/${this.#game.id}`, { move });
    return html("li", { class: kind || null }, html("a", { href, click, tabindex: -1 }, children));
  }
}
