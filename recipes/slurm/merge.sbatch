#!/bin/sh
#SBATCH --job-name edgewise-merge
#SBATCH --mem 2G
#SBATCH --time 30
#
# Joins the shards of a bake: merge.sbatch SHARDS OUT.ewc
set -eu

shards=$1 output=$2

# Each shard is named, not matched, so that a missing one is an error before anything is written.
set --
for shard in $(seq 0 $((shards - 1))); do
    file=$output.shards/$shard-of-$shards.ewc
    [ -f "$file" ] || {
        echo "$file is missing" >&2
        exit 1
    }
    set -- "$@" "$file"
done

# Incomplete models have already been judged, by the shards.
exec "${EDGEWISE:-edgewise}" bake --allow-incomplete "$@" -o "$output"
