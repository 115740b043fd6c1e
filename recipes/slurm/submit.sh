#!/bin/sh
# Submits a bake or a batch of pictures to Slurm as a job array, one shard a task.
#
#     submit.sh bake   SHARDS OUT.ewc ARGUMENT...
#     submit.sh render SHARDS OUT_DIR ARGUMENT...
#
# The arguments are edgewise's inputs and options, and $EDGEWISE names the program. Prints the
# id of the last job: the merge for a bake, the array for pictures. Logs go to OUTPUT.logs/.
set -eu

usage() {
    echo "usage: $0 bake|render SHARDS OUTPUT ARGUMENT..." >&2
    exit 2
}

[ $# -ge 4 ] || usage
verb=$1 shards=$2 output=${3%/}
shift 3
case $shards in '' | 0* | *[!0-9]*) usage ;; esac
case $verb in
bake) mkdir -p "$output.shards" ;;
render) mkdir -p "$output" ;;
*) usage ;;
esac
mkdir -p "$output.logs"
here=$(dirname "$0")

job=$(sbatch --parsable --array "0-$((shards - 1))" --output "$output.logs/shard-%a.log" \
    "$here/shard.sbatch" "$verb" "$shards" "$output" "$@")

# --parsable may add ";CLUSTER" to an id.
if [ "$verb" = bake ]; then
    job=$(sbatch --parsable --dependency "afterok:${job%%;*}" --kill-on-invalid-dep yes \
        --output "$output.logs/merge.log" "$here/merge.sbatch" "$shards" "$output")
fi
echo "${job%%;*}"
