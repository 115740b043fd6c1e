#!/bin/sh
#SBATCH --job-name edgewise-shard
#SBATCH --cpus-per-task 2
#SBATCH --mem 2G
#SBATCH --time 30
#
# One task of the array that submit.sh makes: shard.sbatch VERB SHARDS OUTPUT ARGUMENT...
# The count is an argument, not the array's size, so that a failed task can be submitted alone.
set -eu

verb=$1 shards=$2 output=$3
shift 3
shard=$SLURM_ARRAY_TASK_ID

if [ "$verb" = bake ]; then
    set -- "$@" -o "$output.shards/$shard-of-$shards.ewc"
else
    set -- "$@" --out-dir "$output"
fi
exec "${EDGEWISE:-edgewise}" "$verb" -j "${SLURM_CPUS_PER_TASK:-1}" --shard "$shard/$shards" "$@"
