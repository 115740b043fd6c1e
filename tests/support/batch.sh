# shellcheck shell=bash
# Sourced by the tests of batches, in place of shell.sh.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

command -v jq >/dev/null || skip 'jq is not installed'
ulimit -c 0

# The program with the faults of faults.c.
FAULTY=${EDGEWISE%/*}/tests/faulty-edgewise
faulty() { "$FAULTY" "$@"; }

# triangle FILE [SIZE]: a model of one triangle, whose area is SIZE.
triangle() { printf '0 A triangle\n3 16 0 0 0 %s 0 0 0 2 0\n' "${2:-1}" >"$1"; }

# place NAME [COLOUR]: a line that places a file.
place() { echo "1 ${2:-16} 0 0 0 1 0 0 0 1 0 0 0 1 $1"; }

# listing FOLDER: every file under it, hidden ones too, on one line.
listing() { (cd "$1" && find . ! -type d | cut -c3- | LC_ALL=C sort | paste -sd ' '); }

# names_in INPUT...: the names of the models, on one line.
names_in() { edgewise info --json "$@" | jq -r .name | paste -sd ' '; }

# eventually COMMAND...: waits up to half a minute for it to succeed.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*"
        sleep 0.02
    done
}
