#!/bin/sh
# Opens a table of the pass game, seats two bots through the broker, and leaves a seat for a person.
set -eu
code_file=${TMPDIR:-/tmp}/hatgame-code
rm -f "$code_file"

opened=$(hatgame open ebert --rounds "${ROUNDS:-10}" --seconds 120 --rest 5 --silence pass --json)
code=$(echo "$opened" | sed 's/.*"code": "\([A-Z]*\)".*/\1/')
echo "$code" >"$code_file"
echo "A seat is waiting for you at ${PAGE%/}/#$code"

HATGAME_URL=$BROKER exec hatgame bot "$code" --strategy hamming --seats 2
