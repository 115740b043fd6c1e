#!/bin/sh
# Splits a bake or a batch of pictures into shards and runs them with GNU parallel.
#
#     parallel.sh bake   SHARDS OUT.ewc ARGUMENT...
#     parallel.sh render SHARDS OUT_DIR ARGUMENT...
#
# The arguments are edgewise's inputs and options. $EDGEWISE names the program, and parallel
# takes its own options from $PARALLEL.
set -eu

usage() {
    echo "usage: $0 bake|render SHARDS OUTPUT ARGUMENT..." >&2
    exit 2
}

[ $# -ge 4 ] || usage
verb=$1 shards=$2 output=$3
shift 3
case $shards in '' | 0* | *[!0-9]*) usage ;; esac
edgewise=${EDGEWISE:-edgewise}

# parallel starts a job for each CPU, so each job gets one worker.
run_shards() {
    seq 0 $((shards - 1)) | parallel --quote "$edgewise" "$verb" -j 1 --shard "{}/$shards" "$@" || {
        echo "$0: a shard failed, so $output is not up to date" >&2
        exit 1
    }
}

case $verb in
bake)
    # The count is in the name, so that shards left by a run with another count stay out.
    mkdir -p "$output.shards"
    run_shards "$@" -o "$output.shards/{}-of-$shards.ewc"
    # Incomplete models have already been judged, by the shards.
    "$edgewise" bake --allow-incomplete "$output.shards"/*-of-"$shards".ewc -o "$output"
    ;;
render)
    mkdir -p "$output"
    run_shards "$@" --out-dir "$output"
    ;;
*) usage ;;
esac
