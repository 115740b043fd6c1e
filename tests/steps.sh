#!/bin/bash
# What editors take away and bring back, and what pictures of steps and submodels show.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

cases=$srcdir/tests/faults
mkdir -p named/parts
while read -r number part; do
    { echo '0 !LDRAW_ORG Part' && place "$part.dat"; } >"named/parts/$number.dat"
done <<<$'3001 brick-2x4\n3003 brick-2x2\n3031 plate-4x4\n76263 antenna'
edgewise() { "$EDGEWISE" "$@" -L named -L "$LDRAWDIR"; }

# inventory INPUT: its steps, then each part with its colour and count.
inventory() {
    edgewise info --json "$1" | jq -r '[.steps, (.parts[] | "\(.name[:4])-\(.color)x\(.count)")] | join(" ")'
}

# count COLOUR PICTURE
count() { convert "$2" -depth 8 -format %c histogram:info: | awk -v c="$1" '$0 ~ c { n += $1 } END { print n + 0 }'; }
red='#C01812' blue='#1558B0'
flat=(--shading none --aa 1 --no-lines --size 96)

while read -r file wanted; do
    exits 0 edgewise bake "$cases/$file" -o baked.ewc
    said_nothing
    equal "$(inventory "$cases/$file")" "$wanted"
    equal "$(inventory baked.ewc)" "$wanted"
done <<'END'
bufexchg-clear.ldr 3 3001-1x1 3003-4x1
clear-at-end.ldr 3 3001-1x1
bufexchg-steps.ldr 4 3001-1x1 3003-4x1 3003-14x1
leocad-step-hide.ldr 2 3001-1x1 3001-2x1
lpub-remove-group.ldr 2 3001-1x1 3001-4x1
lpub-build-mod.ldr 2 3001-1x1 3001-2x1 3001-4x1
END

# The hovering part is in step 2 alone, in every kind of output, and the framing holds it.
hover=$cases/bufexchg-steps.ldr
top() { edgewise export "$@" --keep-coordinates -o top.ply && edgewise info --json top.ply | jq '.bbox[1] | round'; }
edgewise bake "$hover" --view front --ortho -o hover.ewc
for input in "$hover" hover.ewc; do
    equal "$(for step in 1 2 3 4; do top "$input" --step $step; done | xargs) $(top "$input")" '-4 -84 -28 -52 -52'
    for warp in move:by=0,-10,0 affine:matrix=2,0,0,0,0,1,0,-10,0,0,1,0; do
        equal "$(top "$input" --step 2 --warp $warp) $(top "$input" --warp $warp)" '-94 -62'
    done
    edgewise draw "$input" --steps --view front --ortho -o lines.json
    equal "$(jq '[.paths[].points[][1]] | min' lines-00?.json | xargs)" '-4 -84 -28 -52'
    equal "$(jq '[.paths[].screen[][1]] | min > 0' lines-002.json)" true
done
edgewise export "$hover" --step 2 -o two.glb
equal "$(grep -ao '"name":"3003.dat","translation":\[0.0,-[0-9]*' two.glb | cut -d- -f2)" 80
edgewise render "$cases/leocad-step-hide.ldr" --steps "${flat[@]}" -o hide.png
(($(count $red hide-001.png) > 500 && $(count $red hide-002.png) == 0))
sed 's/^1 4 0 -80/1 36 0 -80/' "$hover" >glass.ldr
exits 0 edgewise render glass.ldr --step 2 --ior 1.5 --size 48 -o glass.png
said_nothing

# What comes back after a CLEAR is not new, so it fades.
edgewise render "$cases/bufexchg-clear.ldr" --steps --fade 0.5 "${flat[@]}" -o back.png
equal "$(for n in 1 2 3; do (($(count $blue back-00$n.png))) && echo 1 || echo 0; done | xargs)" '1 0 0'
(($(count $red back-003.png) > 500))

# Every editor's groups can be removed. A ghost is in its steps, and in nothing finished.
while IFS='|' read -r before after removal; do
    {
        place 3001.dat 1 && printf '%b\n' "$before" && place 3003.dat 4
        printf '%b\n' "$after" '0 STEP' "$removal"
    } >removed.ldr
    equal "$(inventory removed.ldr)" '2 3001-1x1'
done <<'END'
0 !LEOCAD GROUP BEGIN Group #1|0 !LEOCAD GROUP END|0 !LPUB REMOVE GROUP "group #1"
0 !LDCAD GROUP_DEF [topLevel=true] [LID=7] [name=a b]\n0 !LDCAD GROUP_NXT [ids=3 7] [nrs=0 0]||0 LPUB REMOVE GROUP "a b"
0 LPUB NAME aid||0 !LPUB REMOVE NAME "aid"
||0 !LPUB REMOVE PART "3003.DAT"
END
{ place 3001.dat 1 && echo "0 GHOST $(place 3003.dat 4 | sed 's/4 0 0/4 0 -80/')"; } >ghost.ldr
place ghost.ldr >haunted.ldr
equal "$(top ghost.ldr --step 1) $(top ghost.ldr) $(top haunted.ldr --step 1)" '-84 -4 -4'
printf '0 GHOST 1\n3 16 0 0 0 1 0 0 0 1 0\n' >titled.ldr
equal "$(edgewise info --json titled.ldr | jq -r .title)" 'GHOST 1'

# A missing part that only steps show spoils only those.
sed 's/3003/arrow/' ghost.ldr >arrow.ldr
exits 0 edgewise render arrow.ldr --size 8 -o arrow.png
said 'cannot find arrow.dat'
exits 3 edgewise render arrow.ldr --size 8 --steps -o arrow.png

# A flexible part needs its shape.
exits 3 edgewise info "$cases/leocad-synth.ldr"
said 'flexible part 76263.dat'
exits 3 edgewise info "$cases/ldcad-no-fallback.mpd"
said 'flexible part wire.ldr'
{ cat "$cases/ldcad-no-fallback.mpd" && place 3003.dat; } >wire.mpd
exits 0 edgewise info wire.mpd
while IFS='|' read -r start shape; do
    { echo "$start" && place 3001.dat; } >hose.ldr
    exits 3 edgewise info hose.ldr
    said 'hose.ldr:1: warning: the shape of the flexible part'
    { echo "$start" && echo "$shape" && place 3001.dat; } >hose.ldr
    exits 0 edgewise info hose.ldr
done <<'END'
0 SYNTH BEGIN RIBBED_HOSE 16|0 SYNTH SYNTHESIZED BEGIN
0 MLCAD FLEXHOSE 16 0 0 0 1 0 0 0 1 0 0 0 1|0 MLCAD SKIP_BEGIN
END

# A submodel has the colour that it is placed in, unless it is picked and given another.
pillars=$cases/inherited-colour.mpd
edgewise render "$pillars" --submodels "${flat[@]}" -o booklet.png
(($(count $red booklet-001-pillar.png) > 2000))
edgewise render "$pillars" --submodel pillar "${flat[@]}" -o - | cmp - booklet-001-pillar.png
edgewise render "$pillars" --submodel pillar --color 1 "${flat[@]}" -o blue.png
(($(count $blue blue.png) > 2000))
edgewise export "$pillars" --submodel pillar -o pillar.obj
grep -q C01812 pillar.mtl

# A modification that is not closed is no sound model, and a comment is no ghost.
for ending in '' '0 !LPUB BUILD_MOD END'; do
    { place 3001.dat && echo '0 !LPUB BUILD_MOD BEGIN "a"' && place 3003.dat && echo "$ending"; } >open.ldr
    exits 3 edgewise info open.ldr
    said 'BUILD_MOD has no END'
done
{ place 3001.dat && echo '0 GHOST 1 of these was left out since it does not fit well'; } >comment.ldr
exits 0 edgewise info comment.ldr

# An empty submodel gets no blank picture.
{ echo '0 FILE m.ldr' && place e.ldr && place 3001.dat && printf '0 FILE e.ldr\n0 Later\n'; } >hollow.mpd
exits 0 edgewise render hollow.mpd --submodels --size 8 --out-dir hollow
said "there is nothing to draw in 'e.ldr'"
equal "$(listing hollow)" '.edgewise-state hollow-002-m.png'
