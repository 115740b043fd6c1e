# shellcheck shell=sh
# A one-node Slurm cluster on loopback, run as the current user, with all its state in one folder.

daemons=

# wait_for WHAT COMMAND...: gives the command a minute to succeed.
wait_for() {
    what=$1
    shift
    deadline=$(($(date +%s) + 60))
    until "$@"; do
        if [ "$(date +%s)" -ge "$deadline" ]; then
            tail -n 20 "$cluster"/*.log >&2
            fail "timed out waiting for $what"
        fi
        sleep 0.2
    done
}

# free_port FIRST: the first TCP port from there up that no socket has.
free_port() {
    port=$1
    while grep -qs ":$(printf %04X "$port") " /proc/net/tcp /proc/net/tcp6; do
        port=$((port + 1))
    done
    echo "$port"
}

# start_daemon PROGRAM OPTION...: the options must keep it in the foreground.
start_daemon() {
    "$@" >"$cluster/$1.log" 2>&1 &
    daemons="$! $daemons"
}

write_slurm_conf() {
    # Below the ephemeral range, and different for tests that run at once.
    controller_port=$(free_port $((20000 + $$ % 5000 * 2)))
    cat <<END
ClusterName=edgewise
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$(free_port $((controller_port + 1)))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
# The node claims room for two shards at once, whatever the machine has.
SlurmdParameters=config_overrides
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=8192
PartitionName=test Nodes=node Default=YES State=UP
END
}

node_is_idle() { [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue --noheader 2>&1)" ]; }

# start_cluster FOLDER: afterwards Slurm's commands talk to this cluster.
start_cluster() {
    cluster=$1
    mkdir -p "$cluster/state" "$cluster/spool"
    # Site defaults, such as a partition or another cluster, do not apply here.
    for name in $(env | sed -nE 's/^((SBATCH|SLURM|SQUEUE|SINFO|SCANCEL)_\w*)=.*/\1/p'); do
        unset "$name"
    done
    export SLURM_CONF="$cluster/slurm.conf"
    write_slurm_conf >"$SLURM_CONF"

    (umask 077 && head -c 128 /dev/urandom >"$cluster/munge.key")
    # --force: munged wants a socket that all users can reach, and this folder is private.
    start_daemon munged --foreground --force --socket "$cluster/munge.socket" \
        --key-file "$cluster/munge.key" --pid-file "$cluster/munged.pid" \
        --seed-file "$cluster/munged.seed"
    wait_for munged test -S "$cluster/munge.socket"
    start_daemon slurmctld -D
    start_daemon slurmd -D -N node
    wait_for 'the node' node_is_idle
}

stop_cluster() {
    [ -n "$daemons" ] || return 0
    # Jobs outlive slurmd, so they go first.
    if ! queue_is_empty && scancel --partition test; then
        (wait_for 'cancelled jobs' queue_is_empty) || :
    fi
    for pid in $daemons; do
        kill "$pid" 2>/dev/null || :
        wait "$pid" || :
    done
    daemons=
}
