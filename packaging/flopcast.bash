# shellcheck shell=bash
# Completion for flopcast. The words come from the program's own help and catalog, so they are never out of date.

_flopcast_words() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]}
  if ((COMP_CWORD == 1)); then
    "$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\) .*/\1/p'
    echo --help --version
  elif [[ $word == -* ]]; then
    "$program" "$command" --help | sed -n 's/^  \(--[a-z0-9-]\+\).*/\1/p'
  elif [[ $previous == --format ]]; then
    echo text json csv
  elif [[ $previous == --gpu || $previous == --model || $previous == --transport ]]; then
    "$program" catalog --format csv | sed -n "s/^${previous#--}s,\([^,]*\),.*/\1/p"
  elif [[ $previous == --set || $previous == --vary ]]; then
    "$program" schema --format csv | sed -n -e 's/^Top level,\([^,]*\),.*/\1/p' -e 's/^\([a-z._]*\),\([^,]*\),.*/\1.\2/p'
  elif [[ $command == catalog && $previous != --catalog ]]; then
    "$program" catalog --format csv | tail -n +2 | cut -d, -f1,2 | tr , ' '
  fi
}

_flopcast() {
  mapfile -t COMPREPLY < <(compgen -W "$(_flopcast_words "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _flopcast flopcast
