#!/usr/bin/env bash
# Holds the includes of gateway/ against the layout in docs/architecture.md. A module is a .c file
# with its .h file.
#   check-layout.sh [FOLDER]   checks that folder in place of gateway/
set -euo pipefail
export LC_ALL=C

# From the top. A folder may include only itself and the rows below its own.
ROWS='
cli
cli/commands
cli/core
app
net
api/mcp
api
api/routes
api/dialects
api/core
stream agent record
files
pipeline access browser
x11
x11/input
x11/window
x11/capture x11/clipboard
x11/core
display encode
encode/text
rfb
screen
util
'
MAX_MODULES=24

cd "${1:-$(dirname "$0")/../gateway}"

list_files() {
    find . -name '*.[ch]' -printf '%P\n' | sort
}

# Each line names a module, and one that it includes.
list_includes() {
    list_files | xargs grep -H '^ *# *include "' | sed -E 's/\.[ch]:[^"]*"/ /; s/\.h".*//'
}

find_wrong_order() {
    list_includes | ROWS=$ROWS awk '
        function folder(module) { sub(/\/?[^\/]*$/, "", module); return module }
        BEGIN {
            for (i = split(ENVIRON["ROWS"], rows, "\n"); i > 0; i--)
                for (j = split(rows[i], names, " "); j > 0; j--) row[names[j]] = i
        }
        { from = folder($1); to = folder($2) }
        !(from in row) || !(to in row) { print $1 " includes " $2 ", and one of their folders has no row"; next }
        from != to && row[from] >= row[to] { print $1 " includes " $2 ", which is not in a row below it" }
        to ~ /^x11/ && from !~ /^(x11|app$)/ { print $1 " includes " $2 ", but only app/ may name x11/" }'
}

find_circles() {
    list_includes | { tsort 2>&1 >/dev/null || true; } |
        sed -E 's/^tsort: -: input contains a loop:/these modules include each other in a circle:/; s/^tsort:/   /'
}

find_heaps() {
    list_files | sed 's/\.[ch]$//' | uniq | xargs dirname | sort | uniq -c |
        awk -v most=$MAX_MODULES '$1 > most { print $2 "/ has " $1 " modules; the limit is " most }'
}

# The turn is the `control` member of struct situation and of struct turns.
find_looks_at_turn() {
    list_files | grep -v '^access/' | { xargs grep -HnE '(->|\.)control\b' || true; } |
        sed -E 's/^([^:]+:[0-9]+):.*/\1 looks at the turn; ask access\/rights.h instead/'
}

faults=$(find_wrong_order && find_circles && find_heaps && find_looks_at_turn)
if [[ -n $faults ]]; then
    echo "$faults" >&2
    exit 1
fi
