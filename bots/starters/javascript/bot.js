// A bot for ice-referee. It speaks ZeroMQ: node bot.js tcp://HOST:PORT
import { play } from "./connection.js";

// What the referee has said by the time that it asks for a move. moveMs is the most that the decision may take.
const turn = { position: "", legalMoves: [], moveMs: Infinity };

// YOUR IDEA GOES HERE. Return one of the legal moves, or "resign".
function choose({ legalMoves }) {
  return legalMoves[Math.floor(Math.random() * legalMoves.length)];
}

// Each command takes its arguments, and returns its reply's text, nothing, or an Error to refuse.
const commands = {
  protocol_version: () => "2",
  name: () => "my-bot",
  version: () => "1",
  list_commands: () => Object.keys(commands).join("\n"),
  known_command: ([name]) => String(Object.hasOwn(commands, name)),
  quit() {},
  set_position(words) {
    turn.position = words.join(" ");
  },
  set_legal_moves(words) {
    turn.legalMoves = words.filter((word) => !word.includes("="));
  },
  time_left_ms(words) {
    turn.moveMs = Number(words.find((word) => word.startsWith("move="))?.slice("move=".length));
  },
  genmove: () => (turn.legalMoves.length ? choose(turn) : new Error("no legal moves")),
};

await play(process.argv[2], commands);
