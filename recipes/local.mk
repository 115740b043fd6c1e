## Recipes for GNU parallel and Slurm. See docs/clusters.md.

EXTRA_DIST += \
    recipes/parallel.sh \
    recipes/slurm/merge.sbatch \
    recipes/slurm/shard.sbatch \
    recipes/slurm/submit.sh \
    recipes/tests/cluster.sh \
    recipes/tests/common.sh \
    recipes/tests/parallel.sh \
    recipes/tests/slurm.sh

TESTS += recipes/tests/parallel.sh recipes/tests/slurm.sh
