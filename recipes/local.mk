## Recipes for GNU parallel and Slurm.
