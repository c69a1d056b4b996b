#!/bin/sh
# A bot for ice-referee. It speaks on stdin and stdout, so send anything else to stderr.
set -f
export LC_ALL=C
random=$$ position='' legal='' move_ms=''

# YOUR IDEA GOES HERE. Set $move to one of the arguments, which are the legal moves, or to "resign".
# $position is the whole state, and $move_ms the most that this decision may take.
choose() {
    random=$(((random * 75 + 74) % 65537))
    shift $((random % $#))
    move=$1
}

commands='protocol_version name version known_command list_commands quit
set_position set_legal_moves time_left_ms genmove'

# A reply ends with an empty line.
ok() { printf '=%s %s\n\n' "$id" "$1"; }
fail() { printf '?%s %s\n\n' "$id" "$1"; }

while IFS= read -r line; do
    case $line in *[[:cntrl:]]*) line=$(printf '%s\n' "$line" | tr '\t' ' ' | tr -d '[:cntrl:]') ;; esac
    set -- ${line%%#*}
    [ $# -gt 0 ] || continue
    case $1 in *[!0-9]*) id='' ;; *) id=$1 && shift ;; esac
    command=$1
    [ $# -eq 0 ] || shift
    case $command in
    protocol_version) ok 2 ;;
    name) ok my-bot ;;
    version) ok 1 ;;
    list_commands) ok "$(printf '%s\n' $commands)" ;;
    known_command)
        known=false
        for word in $commands; do [ "$word" != "$1" ] || known=true; done
        ok $known
        ;;
    quit) ok && exit ;;
    set_position) position=$* && ok ;;
    set_legal_moves)
        legal=''
        for word; do case $word in *=*) ;; *) legal="$legal $word" ;; esac; done
        ok
        ;;
    time_left_ms)
        for word; do case $word in move=*) move_ms=${word#move=} ;; esac; done
        ok
        ;;
    genmove) if [ -n "$legal" ]; then choose $legal; ok "$move"; else fail 'no legal moves'; fi ;;
    *) fail 'unknown command' ;;
    esac
done
