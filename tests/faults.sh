#!/bin/bash
# Crashes, hangs, kills, full disks and rival runs.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

parts=$LDRAWDIR/parts
for name in a b crash1 crash2 hang z; do triangle $name.ldr; done

# A crash or a hang costs one input, which is named.
edgewise bake a.ldr b.ldr z.ldr -o good.ewc
for jobs in 1 2 6; do
    exits 1 faulty bake ./*.ldr -j $jobs --timeout 1 -o survivors$jobs.ewc
    said 'crash1.ldr: error: its worker died: Segmentation fault'
    said 'crash2.ldr: error: '
    said 'hang.ldr: error: gave up after 1 s'
    cmp survivors$jobs.ewc good.ewc
done
exits 1 faulty info hang.ldr --timeout 0.2
said 'hang.ldr: error: gave up'

# On a terminal, a bar shows while that goes on, and is wiped for each message.
if command -v script >/dev/null; then
    TERM=xterm exits 1 script -qec "'$FAULTY' verify --no-pairs a.ldr hang.ldr -j 2 --timeout 1" \
        /dev/null </dev/null
    grep -qP '\r\[#{12}\.{12}\] 1/2  [0-9.]+/s  0:\d\d left' stdout
    grep -qP '\r\e\[Khang.ldr: error' stdout
    grep -q '2 inputs in .* s: 1 done, 1 failed' stdout
fi

is_gone() { [[ $(ps -o state= -p "$1") != [RSD]* ]]; }
has_entries() { (($(grep -c ldr "$1/.edgewise-state" 2>/dev/null || :) + 0 >= $2)); }
children_of() { ps -o pid= --ppid "$1"; }
has_children() { [[ -n $(children_of "$1") ]]; }

# interrupt SIGNAL PID: its workers must end with it.
interrupt() {
    local workers status=0
    workers=$(children_of "$2")
    kill -"$1" "$2"
    wait "$2" 2>/dev/null || status=$?
    equal $status $((128 + $(kill -l "$1")))
    for worker in $workers; do eventually is_gone "$worker"; done
}

# After a kill there are only whole outputs, and the next run carries on.
for signal in INT TERM KILL; do
    env --default-signal=INT "$FAULTY" bake hang.ldr a.ldr b.ldr z.ldr -j 2 --out-dir $signal \
        --report $signal/report &
    eventually has_entries $signal 1
    interrupt $signal $!
    edgewise bake hang.ldr a.ldr b.ldr z.ldr --out-dir $signal --report report
    equal "$(jq -r 'select(.name == "hang.ldr" or .name == "a.ldr").unchanged' report | xargs)" \
        'false true'
    equal "$(listing $signal)" '.edgewise-state a.ewc b.ewc hang.ewc z.ewc'
done

# The old cache outlives a killed bake, with no litter.
mkdir killed
cp good.ewc killed/all.ewc
"$FAULTY" bake a.ldr hang.ldr -o killed/all.ewc &
eventually has_children $!
interrupt KILL $!
equal "$(listing killed)" all.ewc

# Where files must have a name from the start, the next run clears up, but not under a live one.
FAULT_NO_TMPFILE=1 "$FAULTY" bake a.ldr hang.ldr -o killed/all.ewc &
eventually has_children $!
edgewise bake a.ldr b.ldr -o killed/other.ewc
interrupt KILL $!
compgen -G 'killed/.edgewise-*.tmp' >/dev/null
cmp killed/all.ewc good.ewc
FAULT_NO_TMPFILE=1 faulty bake a.ldr b.ldr z.ldr -o killed/other.ewc
cmp killed/other.ewc good.ewc
equal "$(listing killed)" '.edgewise-state all.ewc other.ewc'

# A limit on the size of files fails writes as a full disk does.
with_little_room() (ulimit -f 2 && "$@")
for FAULT in FAULT_NONE FAULT_NO_TMPFILE; do
    export $FAULT=1
    rm -rf full; mkdir full
    cp good.ewc full/all.ewc
    cp good.ewc full/wheel.ewc
    exits 1 with_little_room faulty bake "$parts" -o full/all.ewc
    said 'full/all.ewc: error: cannot write: File too large'
    equal "$(with_little_room faulty bake wheel tyre -o full/all.ewc --report - 2>/dev/null |
        jq -sc 'map([.status, .outputs]) | unique')" '[["failed",[]]]'
    exits 1 with_little_room faulty bake wheel tyre --out-dir full
    said 'full/wheel.ewc: error: cannot write: File too large'
    equal "$(listing full)" 'all.ewc wheel.ewc'
    cmp full/all.ewc good.ewc
    cmp full/wheel.ewc good.ewc
    exits 0 faulty bake wheel tyre --out-dir full
    equal "$(names_in full/wheel.ewc)" wheel.dat
    unset $FAULT
done

to_full_disk() { "$@" >/dev/full; }
for arguments in 'info a.ldr' "info --json $parts" 'bake a.ldr -o -' 'render a.ldr -o -' \
    'bake a.ldr -o x.ewc --report -' --help 'bake --help' --version; do
    # shellcheck disable=SC2086
    exits 1 to_full_disk edgewise $arguments
    said 'No space left on device'
done
exits 1 edgewise bake a.ldr -o nowhere/a.ewc
said 'nowhere/a.ewc: error: cannot write: No such file'
exits 1 edgewise bake a.ldr --out-dir a.ldr
said 'cannot make the folder'
mkdir -p blocked/a.ewc
exits 1 edgewise bake a.ldr b.ldr --out-dir blocked
said 'blocked/a.ewc: error: cannot write: Is a directory'
equal "$(listing blocked)" '.edgewise-state b.ewc'

# Rival runs with different options leave whole files, and a state that tells them apart.
edgewise bake "$parts" --out-dir reference
for round in 1 2 3; do
    rivals=()
    for angle in 10 20 40; do
        edgewise bake "$parts" --crease-angle $((angle + round)) --out-dir shared &
        rivals+=($!)
    done
    edgewise bake "$parts" --out-dir shared
    for rival in "${rivals[@]}"; do wait "$rival"; done
    edgewise verify --no-pairs shared/*.ewc
    edgewise bake "$parts" --out-dir shared
    diff -r -x .edgewise-state reference shared
done

# A link in place of the state file is not written through.
mkdir planted
echo precious >precious
ln -s ../precious planted/.edgewise-state
exits 0 edgewise bake a.ldr --out-dir planted
said 'planted/.edgewise-state: warning: '
equal "$(<precious)" precious
