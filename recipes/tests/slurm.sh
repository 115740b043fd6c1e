#!/bin/sh
# The Slurm recipe gives the same bytes as a single run, on a real cluster of one node.
set -eu
# shellcheck source=recipes/tests/common.sh
. "${srcdir:-.}/recipes/tests/common.sh"
# shellcheck source=recipes/tests/cluster.sh
. "$top/recipes/tests/cluster.sh"

PATH=$PATH:/usr/sbin
for program in munged slurmctld slurmd sbatch; do
    command -v "$program" >/dev/null ||
        skip "$program is missing (Debian: munge slurmctld slurmd slurm-client)"
done

# Slurm's daemons listen on the address of the machine's name, not on the configured one.
# Where that is not a loopback address, run again under a private name that is.
case $(getent ahostsv4 "$(uname -n)") in
127.*) ;;
*)
    if [ "$(uname -n)" = localhost ] || ! unshare --uts true 2>/dev/null; then
        skip "Slurm would listen beyond loopback, on the address of $(uname -n)"
    fi
    # shellcheck disable=SC2016 # the inner shell expands $0
    srcdir=$top unshare --uts sh -c 'hostname localhost && exec "$0"' "$top/recipes/tests/slurm.sh"
    exit
    ;;
esac

stop_processes() { stop_cluster; }

# Succeeds if the last job, or every task of it, completed.
submit_and_wait() {
    job=$("$top/recipes/slurm/submit.sh" "$@") || fail 'the jobs were not accepted'
    wait_for "job $job" queue_is_empty
    tail "$3.logs"/*.log
    [ "$(squeue --noheader --states all --array --jobs "$job" --format %T | sort -u)" = COMPLETED ]
}

start_cluster "$work/cluster"
check_recipe submit_and_wait
