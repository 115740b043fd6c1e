# shellcheck shell=sh
# Shared by the tests of the recipes. Sourcing it moves into a new temporary folder, $work.

top=$(cd "${srcdir:-.}" && pwd)
EDGEWISE=$(realpath "${EDGEWISE:?must name the program to test}")
export EDGEWISE

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

skip() {
    echo "SKIP: $*" >&2
    exit 77
}

# A test that starts processes redefines this.
stop_processes() { :; }

work=$(mktemp -d)
trap 'stop_processes; cd /; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT PIPE TERM
cd "$work" || exit 1

# check_recipe RUNNER: RUNNER takes a recipe's arguments and returns once its work has ended.
# The blanks in the names check the recipe's quoting.
check_recipe() {
    runner=$1
    cp -R "$top/samples" 'the samples'
    chmod -R u+w 'the samples'
    set -- -L 'the samples/ldraw' 'the samples/ldraw/parts' 'the samples/models'

    "$EDGEWISE" bake "$@" -o single.ewc
    # The second count finds the first one's shards, and must leave them out.
    for shards in 3 2; do
        rm -f 'all parts.ewc'
        "$runner" bake "$shards" 'all parts.ewc' "$@"
        cmp single.ewc 'all parts.ewc' || fail "$shards merged shards differ from a single bake"
    done
    if cmp -s single.ewc 'all parts.ewc.shards/0-of-2.ewc'; then
        fail 'one shard did all the work'
    fi

    mkdir single
    "$EDGEWISE" render "$@" --size 64 --out-dir single
    "$runner" render 3 'all pictures' "$@" --size 64
    (cd single && cksum ./*.png) >single.sums
    (cd 'all pictures' && cksum ./*.png) | diff single.sums - ||
        fail 'sharded pictures differ from those of a single run'

    echo '1 16 0 0 0 1 0 0 0 1 0 0 0 1 no-such-part.dat' >incomplete.ldr
    echo '3 16 0 0 0 1 0 0 0 1 0' >>incomplete.ldr
    if "$runner" bake 2 'all parts.ewc' "$@" incomplete.ldr; then
        fail 'a failed shard went unnoticed'
    fi
    cmp single.ewc 'all parts.ewc' || fail 'shards were merged although one failed'

    "$EDGEWISE" bake "$@" incomplete.ldr --allow-incomplete -o single.ewc
    "$runner" bake 2 'all parts.ewc' "$@" incomplete.ldr --allow-incomplete
    cmp single.ewc 'all parts.ewc' || fail 'an incomplete model merged differently'
}
