# shellcheck shell=bash
# Sourced by the tests of the command line. Each runs in an empty folder, with the sample library
# as its $LDRAWDIR, and stops at the first failure.
set -euo pipefail

: "${EDGEWISE:?names the program to test}" "${srcdir:?names the source folder}"
export LDRAWDIR=$srcdir/samples/ldraw
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR
cd "$scratch"

edgewise() { "$EDGEWISE" "$@"; }

fail() {
    echo "failed at ${BASH_SOURCE[-1]##*/}:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# exits STATUS COMMAND...: the output is left in the files stdout and stderr.
exits() {
    local wanted=$1 status=0
    shift
    "$@" >"$scratch/stdout" 2>"$scratch/stderr" || status=$?
    [[ $status == "$wanted" ]] || fail "$* gave $status, not $wanted: $(<"$scratch/stderr")"
}

# said TEXT: the last command run by `exits` wrote this to standard error.
said() { grep -qF -- "$1" "$scratch/stderr" || fail "no '$1' in: $(<"$scratch/stderr")"; }

said_nothing() { [[ ! -s $scratch/stderr ]] || fail "it said: $(<"$scratch/stderr")"; }

equal() { [[ $1 == "$2" ]] || fail "got '$1', not '$2'"; }

has_opengl() { [[ $(edgewise --version) != *'without OSMesa'*'without EGL'* ]]; }
