#!/bin/bash
# Runs the recipes of docs/recipes.md on the samples, and checks the options of docs/migrating.md.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"
PATH=${EDGEWISE%/*}:$PATH
cp -r "$srcdir/samples/models" .
chmod -R u+w models

blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$srcdir/docs/recipes.md"; }

blocks sh >recipes.sh
exits 0 bash -euo pipefail recipes.sh
said_nothing
grep -q '^6,"tyre.dat",' parts.csv
equal "$(identify -format '%w ' used/tyre.png catalogue/blue/tyre.png)" '256 128 '
equal "$(identify -format %m rover.jpg)" JPEG

blocks make >Makefile
export MAKEFLAGS=
exits 0 make
exits 0 make --question
exits 1 make --question --what-if "$LDRAWDIR/parts/tyre.dat"

equal "$(blocks yaml | grep -o 'edgewise render.*' | uniq -c | awk '{ print $1 }')" 2
exits 0 bash -c "$(blocks yaml | grep -o -m 1 'edgewise render.*')"
grep -q rover pictures/index.html

# Each option that the table gives for render is one that render has.
edgewise render --help >help
awk -F'|' '/^\|/ && $5 !~ /edgewise/ { print $5 }' "$srcdir/docs/migrating.md" | grep -oE -- '--[a-z][a-z-]+' >options
while read -r option; do
    grep -qE -- "^  (-., |    )$option( |\$)" help || fail "render has no $option"
done <options
