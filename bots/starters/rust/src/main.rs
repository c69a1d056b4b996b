//! A bot for ice-referee. It speaks on stdin and stdout, so log with `eprintln!`.

use std::collections::hash_map::RandomState;
use std::hash::{BuildHasher, Hasher};
use std::io::{self, BufRead, Write};

/// What the referee has said by the time that it asks for a move.
#[derive(Default)]
struct Turn {
    position: String,
    legal_moves: Vec<String>,
    /// The most that this decision may take.
    move_ms: Option<u64>,
}

/// YOUR IDEA GOES HERE. Return one of the legal moves, or "resign".
fn choose(turn: &Turn) -> String {
    let random = RandomState::new().build_hasher().finish() as usize;
    turn.legal_moves[random % turn.legal_moves.len()].clone()
}

const COMMANDS: &str = "protocol_version name version known_command list_commands quit \
                        set_position set_legal_moves time_left_ms genmove";

fn answer(turn: &mut Turn, words: &[&str]) -> Result<String, &'static str> {
    match words {
        ["protocol_version", ..] => return Ok("2".into()),
        ["name", ..] => return Ok("my-bot".into()),
        ["version", ..] => return Ok("1".into()),
        ["list_commands", ..] => return Ok(COMMANDS.replace(' ', "\n")),
        ["known_command", rest @ ..] => {
            let known = COMMANDS.split(' ').any(|name| rest.first() == Some(&name));
            return Ok(known.to_string());
        }
        ["genmove", ..] if turn.legal_moves.is_empty() => return Err("no legal moves"),
        ["genmove", ..] => return Ok(choose(turn)),
        ["set_position", rest @ ..] => turn.position = rest.join(" "),
        ["set_legal_moves", rest @ ..] => {
            let moves = rest.iter().filter(|word| !word.contains('='));
            turn.legal_moves = moves.map(|word| word.to_string()).collect();
        }
        ["time_left_ms", rest @ ..] => {
            let limit = rest.iter().find_map(|word| word.strip_prefix("move="));
            turn.move_ms = limit.and_then(|ms| ms.parse().ok());
        }
        ["quit", ..] => {}
        _ => return Err("unknown command"),
    }
    Ok(String::new())
}

fn main() -> io::Result<()> {
    let mut turn = Turn::default();
    let mut out = io::stdout().lock();
    for bytes in io::stdin().lock().split(b'\n') {
        let line: String = String::from_utf8_lossy(&bytes?)
            .chars()
            .take_while(|&c| c != '#')
            .filter(|&c| c == '\t' || !c.is_ascii_control())
            .collect();
        let words: Vec<&str> = line.split_ascii_whitespace().collect();
        let (id, words) = match words.as_slice() {
            [] => continue,
            [id, rest @ ..] if id.bytes().all(|b| b.is_ascii_digit()) => (*id, rest),
            all => ("", all),
        };
        // A reply ends with an empty line.
        match answer(&mut turn, words) {
            Ok(text) => write!(out, "={id} {text}\n\n")?,
            Err(cause) => write!(out, "?{id} {cause}\n\n")?,
        }
        out.flush()?;
        if words.first() == Some(&"quit") {
            break;
        }
    }
    Ok(())
}
