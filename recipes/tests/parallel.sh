#!/bin/sh
# The GNU parallel recipe gives the same bytes as a single run.
set -eu
# shellcheck source=recipes/tests/common.sh
. "${srcdir:-.}/recipes/tests/common.sh"

# moreutils has a program of the same name.
parallel --version 2>/dev/null | grep -q 'GNU parallel' || skip 'GNU parallel is not installed'

export PARALLEL='--jobs 2' PARALLEL_HOME="$work"
check_recipe "$top/recipes/parallel.sh"
