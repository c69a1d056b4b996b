// The board with its controls, the plot of the scores and the list of moves.

import { Store } from "./data.js";
import { address, drawing, fill, fillOnChange, html, svg } from "./dom.js";
import { forfeitReport, MoveList, stepWords } from "./moves.js";
import { scorePlot } from "./plots.js";

const ICONS = {
  First: "M5 5h3v14H5zM19 5v14L9 12z",
  Back: "M15 4l2 2-6 6 6 6-2 2-8-8z",
  Play: "M7 4v16l13-8z",
  Pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  Forward: "M9 4L7 6l6 6-6 6 2 2 8-8z",
  Last: "M16 5h3v14h-3zM5 5v14l10-7z",
};
const SPEEDS = [0.5, 1, 2, 5, 10];
const MOVE_MS = 800;

const icon = (name) => svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export class Replay {
  #reels = new Store();
  #listeners = new AbortController();
  #board = html("div", { id: "board" });
  #caption = html("div", { id: "caption", "aria-live": "polite" });
  #forfeits = html("div", { id: "forfeits" });
  #plot = html("div", { id: "plot" });
  #key = html("p", { class: "note", id: "key" });
  #place = html("a", { id: "place", title: "A link to this move" });
  #slider = html("input", {
    type: "range",
    min: 0,
    "aria-label": "Move",
    input: () => this.#seek(Number(this.#slider.value)),
  });
  #speed = html(
    "select",
    { "aria-label": "Speed" },
    SPEEDS.map((value) => html("option", { value, selected: value === 1 }, `${value}×`)),
  );
  #playButton = this.#button("Play", () => (this.#timer ? this.#pause() : this.#play()));
  #at = 0;
  #following = false;
  #timer = null;
  #linkTimer;
  #game;
  #token;
  #retry;
  #list;
  #moveCursor;

  constructor(token, retry) {
    [this.#token, this.#retry] = [token, retry];
    this.#list = new MoveList(token, (move) => this.#seek(move));
    const buttons = [
      this.#button("First", () => this.#seek(0)),
      this.#button("Back", () => this.#seek(this.#at - 1)),
      this.#playButton,
      this.#button("Forward", () => this.#seek(this.#at + 1)),
      this.#button("Last", () => this.#seek(Infinity)),
    ];
    const controls = html("div", { class: "controls" }, buttons, this.#speed, this.#place, this.#slider);
    const side = [
      controls,
      this.#caption,
      this.#forfeits,
      html("h2", {}, "Scores"),
      this.#plot,
      html("h2", {}, "Moves"),
      this.#list.node,
    ];
    this.node = html(
      "div",
      {},
      html("div", { class: "replay" }, this.#board, html("div", { class: "side" }, side)),
      this.#key,
    );
    const { signal } = this.#listeners;
    addEventListener("keydown", (event) => this.#press(event), { signal });
    addEventListener("resize", () => this.#showPlot(), { signal });
  }

  close() {
    this.#pause();
    clearTimeout(this.#linkTimer);
    this.#listeners.abort();
  }

  /** Go to the move that an address names. Without one, go to the latest, and stay with it. */
  open(move) {
    this.#pause();
    clearTimeout(this.#linkTimer);
    this.#following = move === null;
    this.#show(move ?? Infinity);
  }

  update(game) {
    const sizes = (of) => of && [of.state, of.replay.steps.length, of.replay.forfeits.length].join();
    const changed = sizes(game) !== sizes(this.#game);
    this.#game = game;
    if (!changed) return;
    this.#slider.max = this.#last;
    this.#list.update(game);
    this.#showPlot();
    this.#show(this.#following ? Infinity : this.#at);
  }

  /** Draw the board of the present move. It may have to be loaded first. */
  async draw() {
    const { id, state, replay } = this.#game;
    const [at, last] = [this.#at, this.#last];
    const number = Math.max(0, Math.ceil(at / replay.reel) - 1);
    const get = (reel) =>
      this.#reels.get(`games/${id}.${reel}.json.gz`, `${state} ${Math.min(last, (reel + 1) * replay.reel)}`);
    const reel = await get(number);
    if (at !== this.#at) return;
    const parts = reel.boards[number ? at - number * replay.reel - 1 : at];
    fillOnChange(this.#board, [at, state], () => drawing(parts.map((part) => reel.parts[part]).join("")));
    fillOnChange(this.#key, reel.key, () => reel.key && [html("b", {}, "Reading the board. "), reel.key]);
    this.#board.dataset.move = at;
    if (this.#timer && (number + 1) * replay.reel < last) get(number + 1);
  }

  get #last() {
    return this.#game.replay.steps.length;
  }

  #button(name, click) {
    return html("button", { "aria-label": name, title: name, click }, icon(name));
  }

  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select")) return;
    const leap = event.shiftKey ? 10 : 1;
    const targets = { ArrowLeft: this.#at - leap, ArrowRight: this.#at + leap, Home: 0, End: Infinity };
    if (event.key in targets) this.#seek(targets[event.key]);
    else if (event.key === " " && !event.target.matches("button")) this.#playButton.click();
    else return;
    event.preventDefault();
  }

  #play() {
    const step = () => {
      this.#go(this.#at + 1);
      if (this.#at < this.#last) this.#timer = setTimeout(step, MOVE_MS / this.#speed.value);
      else this.#pause();
    };
    if (this.#at === this.#last) this.#go(0);
    this.#timer = setTimeout(step, MOVE_MS / this.#speed.value / 2);
    this.#label("Pause");
  }

  #pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
    this.#label("Play");
  }

  #label(name) {
    this.#playButton.title = name;
    this.#playButton.setAttribute("aria-label", name);
    fill(this.#playButton, icon(name));
  }

  #seek(move) {
    this.#pause();
    this.#go(move);
  }

  #go(move) {
    this.#following = this.#game.state === "open" && move >= this.#last;
    this.#show(move);
    // Browsers limit how often the address may change.
    clearTimeout(this.#linkTimer);
    const here = location.hash;
    this.#linkTimer = setTimeout(() => {
      // The reader may have gone elsewhere: the address changes some time before `hashchange` says so.
      if (location.hash === here) history.replaceState(null, "", this.#link(this.#following ? null : this.#at));
    }, 150);
  }

  #link(move) {
    return address(`game/${this.#game.id}`, { move });
  }

  #show(move) {
    const game = this.#game;
    const at = (this.#at = Math.max(0, Math.min(this.#last, move)));
    const step = game.replay.steps[at - 1];
    this.#slider.value = at;
    this.#place.href = this.#link(at);
    fill(this.#place, `Move ${at} of ${this.#last}`);
    fill(this.#caption, step ? stepWords(game, step, this.#token) : html("span", { class: "words" }, "The start"));
    const forfeits = game.replay.forfeits.filter((forfeit) => forfeit.after === at);
    fillOnChange(this.#forfeits, forfeits, () => forfeits.map((forfeit) => forfeitReport(game, forfeit)));
    this.#list.select(at);
    this.#moveCursor(at);
    this.draw().catch(this.#retry);
  }

  #showPlot() {
    const { replay, colours } = this.#game;
    const scores = [replay.start_scores, ...replay.steps.map((step) => step.scores)];
    const [plot, moveCursor] = scorePlot(scores, colours, this.#token, this.#plot.clientWidth || 400, (move) =>
      this.#seek(move),
    );
    this.#moveCursor = moveCursor;
    fill(this.#plot, plot);
    moveCursor(this.#at);
  }
}
