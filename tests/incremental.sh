#!/bin/bash
# A second run redoes what changed, no more and no less.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

make_project() {
    mkdir -p "$1"/{lib/parts/s,lib/p,lib/parts/textures,first/parts,models}
    cd "$1"
    triangle lib/p/prim.dat 1
    { echo '0 Sub' && place prim.dat; } >lib/parts/s/sub.dat
    { echo '0 Deep' && place 's\sub.dat'; } >lib/parts/deep.dat
    triangle lib/parts/flat.dat 2
    cp "$LDRAWDIR/parts/textures/compass.png" lib/parts/textures/
    echo '0 !COLOUR Odd CODE 600 VALUE #112233 EDGE #000000' >lib/LDConfig.ldr
    place deep.dat 600 >models/a.ldr
    place flat.dat >models/b.ldr
    triangle models/c.ldr 3
    printf '%s\n' '0 !TEXMAP NEXT PLANAR 0 0 0 1 0 0 0 1 0 compass.png' \
        '3 16 0 0 0 1 0 0 0 1 0' >models/t.ldr
}

# edit FILE FROM TO: in place, keeping the size and the modification time.
edit() {
    local text
    text=$(<"$1")
    touch -r "$1" "$scratch/time"
    printf '%s\n' "${text/"$2"/"$3"}" 1<>"$1"
    touch -r "$scratch/time" "$1"
}

# redoes NAMES [OPTION...]: those models are redone, and all is as a first run would leave it.
redoes() {
    local wanted=$1
    shift
    local run=("${program:-edgewise}" "${verb[@]}" -L first -L lib models "$@")
    mkdir -p out
    exits "${status:-0}" "${run[@]}" "${destination[@]/FOLDER/out}" --report report
    equal "$(jq -r 'select(.unchanged | not).name[:-4]' report | paste -sd ' ')" "$wanted"
    rm -rf fresh; mkdir fresh
    "${run[@]}" "${destination[@]/FOLDER/fresh}" 2>/dev/null || :
    diff -r -x .edgewise-state out fresh
}

check_changes() {
    redoes 'a b c t'
    find out -printf '%p %i %C@\n' >before
    redoes ''
    find out -printf '%p %i %C@\n' | diff before -

    edit models/c.ldr '0 3 0' '0 4 0'; redoes 'c'
    edit lib/parts/s/sub.dat '1 16 0' '1 16 5'; redoes 'a'
    edit lib/p/prim.dat '0 1 0' '0 7 0'; redoes 'a'
    edit lib/LDConfig.ldr 112233 FF0000; redoes 'a b c t'
    edgewise render models/c.ldr --size 4 -o lib/parts/textures/compass.png; redoes 't'
    triangle lib/parts/unused.dat; redoes ''

    # New files that shadow old ones, and their removal.
    triangle first/parts/flat.dat 5; redoes 'b'
    triangle lib/parts/FLAT.DAT 6; redoes ''
    rm first/parts/flat.dat lib/parts/FLAT.DAT; redoes 'b'
    mkdir first/p; triangle first/p/PRIM.dat 8; redoes 'a'

    # What was missing is still told of, until it turns up.
    place late.dat >>models/b.ldr
    status=3 redoes 'b'
    status=3 redoes ''
    said 'b.ldr:2: warning: '
    triangle lib/parts/late.dat 4; redoes 'b'

    triangle models/d.ldr; redoes 'd'
    redoes 'a b c d t' --crease-angle 50
    redoes '' --crease-angle 50 -j 1 --timeout 100 --allow-incomplete
    redoes 'a b c d t'
    redoes 'a b c d t' --force
    FAULT_VERSION=99.0.0 program=faulty redoes 'a b c d t'

    # A checkout in another place, with other times.
    cp -r . "$PWD-moved"; cd "$PWD-moved"
    find . -exec touch -d 2001-02-03 {} +
    redoes ''

    head -c 1000 /dev/urandom >out/.edgewise-state; redoes 'a b c d t'
    truncate -s -20 out/.edgewise-state; redoes 't'
    sed -i 's/\tc\.ldr\t/\tC.ldr\t/' out/.edgewise-state; redoes 'c'
    equal "$(wc -l <out/.edgewise-state)" 6
}

# damage FILE: changes one byte, and keeps the time.
damage() {
    touch -r "$1" "$scratch/time"
    printf '\x55' | dd of="$1" bs=1 seek=1 conv=notrunc status=none
    touch -r "$scratch/time" "$1"
}

make_project "$scratch/folder"
verb=(bake) destination=(--out-dir FOLDER)
check_changes
rm out/b.ewc; redoes 'b'
damage out/c.ewc; redoes 'c'

make_project "$scratch/joined"
verb=(bake) destination=(-o FOLDER/all.ewc)
check_changes
rm models/c.ldr; redoes ''
place x.ldr >models/x.ldr
stat -c '%i %z' out/all.ewc >before
status=1 redoes 'x'
stat -c '%i %z' out/all.ewc | diff before -
rm models/x.ldr
rm out/all.ewc; redoes 'a b d t'
printf 'damage' | dd of=out/all.ewc bs=1 seek=300 conv=notrunc status=none; redoes 'a b d t'
edgewise bake -L lib models -o out/other.ewc; rm out/other.ewc
redoes 'a b d t' --compress
equal "$(cut -f 10 -s out/.edgewise-state | uniq)" all.ewc
triangle models/d.ldr 5; redoes 'd' --compress
redoes 'a b d t' --warp twist:axis=y,rate=5
triangle models/d.ldr 6; redoes 'd' --warp twist:axis=y,rate=5

# A model that has lost a step loses that step's picture; other runs' files stay.
make_project "$scratch/pictures"
verb=(render --size 16 --steps) destination=(--out-dir FOLDER)
{ echo '0 STEP' && place flat.dat; } >>models/c.ldr
redoes 'a b c t'
damage out/c-002.png; redoes 'c'
triangle models/c.ldr; redoes 'c'
edgewise bake -L lib models --out-dir out
edgewise render -L lib models/a.ldr --size 16 --steps --out-dir out
for command in 'bake' 'render --size 16 --steps'; do
    # shellcheck disable=SC2086
    equal "$(edgewise $command -L lib models --out-dir out --report - | jq .unchanged | uniq)" true
done

# A file that an option names counts by its content.
for color in 1 4; do
    edgewise render models/c.ldr --size 8 --color $color -o sky.png
    for unchanged in false true; do
        edgewise render models/c.ldr --size 8 --color 47 --ior 1.5 --environment sky.png \
            --out-dir glass --report report
        equal "$(jq .unchanged report)" $unchanged
    done
done

# A cache as an input counts by its content, not by the source that it came from.
edgewise bake -L lib models/b.ldr -o original.ewc
for up in -y z x; do
    edgewise bake original.ewc --up $up -o b.ewc
    for unchanged in false true; do
        edgewise export b.ewc --format glb --out-dir meshes --report report
        equal "$(jq .unchanged report)" $unchanged
    done
done

# A mesh is checked by the names that it looked for, which are looked up afresh.
mkdir -p "$scratch/meshes/in/maps" && cd "$scratch/meshes"
printf 'mtllib a\tb.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n' >in/a.obj
printf 'newmtl a\nmap_Kd maps\\one.png\n' >$'in/a\tb.mtl'
is_unchanged() {
    edgewise bake in --out-dir out --allow-incomplete -q --report first
    edgewise bake in --out-dir out --allow-incomplete -q --report second
    equal "$(jq .unchanged first second | paste -sd ' ')" "$1 true"
}
is_unchanged false
cp "$srcdir/fuzz/beside/dots.png" in/one.png; is_unchanged false
cp "$srcdir/fuzz/beside/dots.png" in/maps/one.png; is_unchanged false
rm in/one.png; is_unchanged true
cp "$LDRAWDIR/parts/textures/compass.png" in/maps/one.png; is_unchanged false
edit $'in/a\tb.mtl' one two; is_unchanged false
cp "$srcdir/fuzz/beside/dots.png" in/maps/two.png; is_unchanged false
edit in/a.obj 'v 1' 'v 2'; is_unchanged false
