#!/bin/bash
# --curves: its defaults, and that a picture depends on nothing but its model and its camera.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

part=brick-round-2x2
rover=$srcdir/samples/models/rover.mpd
triangles() { edgewise info --json "$1" | grep -oP '"triangles":\K[0-9]+' | head -n 1; }
differ() { ! cmp -s "$1" "$2" || fail "$1 and $2 are the same"; }

# Only a render of LDraw is smooth by default.
for command in render:png draw:svg export:obj; do
    out=${command#*:}
    for curves in smooth authored; do
        edgewise "${command%:*}" $part --curves $curves --format "$out" -o - >"$curves.$out"
    done
    differ "smooth.$out" "authored.$out"
    [[ $out == png ]] && usual=smooth || usual=authored
    edgewise "${command%:*}" $part --format "$out" -o - | cmp - "$usual.$out"
done
edgewise render authored.obj -o mesh.png
edgewise render authored.obj --curves authored -o - | cmp - mesh.png
edgewise render authored.obj --curves smooth -o smooth-mesh.png
differ mesh.png smooth-mesh.png
exits 2 edgewise render $part --curves round -o no.png

# An export obeys --tolerance.
exits 0 edgewise export $part --curves smooth --tolerance 0.002 -o fine.obj
said_nothing
(($(triangles fine.obj) > $(triangles smooth.obj))) || fail 'a finer tolerance adds nothing'
edgewise export $part --curves smooth --tolerance 5 --format obj -o - | cmp - authored.obj

# A cache gives the same, and the contours that it stores for the facets are not used.
edgewise bake $part --view default -o part.ewc
edgewise render part.ewc -o - | cmp - smooth.png
edgewise draw part.ewc --curves smooth --format svg -o - | cmp - smooth.svg

# Each picture has its own level of detail.
edgewise render $part --size 64,700,200 --out-dir sizes
for size in 64 700 200; do
    edgewise render $part --size $size -o - | cmp - "sizes/$part-$size.png"
done
edgewise render "$rover" --size 600 --steps -j2 -o step.png
edgewise render "$rover" --size 600 --step 2 -j1 -o - | cmp - step-002.png
for margin in '' --margin=0; do
    edgewise render $part $margin --view 20,10 --save-camera camera.jsonl -o saved.png
    edgewise render $part --camera camera.jsonl -o - | cmp - saved.png
done

# With no margin, the curves themselves touch the sides: from this angle they are the widest part.
edgewise draw $part --curves smooth --view 90,11.25 --ortho --margin 0 --format json -o top.json
python3 - <<'PYTHON'
import json
drawing = json.load(open("top.json"))
numbers = [n for path in drawing["paths"] for point in path["screen"] for n in point[:2]]
assert -0.25 <= min(numbers) <= 0.5 and 511.5 <= max(numbers) <= 512.25, (min(numbers), max(numbers))
PYTHON

# A ball keeps most of its margin, whether alone or as a submodel of something wide.
python3 - >ball.ldr <<'PYTHON'
from math import cos, pi, sin
def at(ring, side):
    up, turn = (ring + 0.5) * pi / 8, (side + 0.5) * pi / 8
    return f"{20 * sin(up) * cos(turn):.4f} {20 * cos(up):.4f} {20 * sin(up) * sin(turn):.4f}"
for i in range(7):
    for j in range(16):
        print(4, 16, at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1))
        print(5, 24, at(i, j), at(i + 1, j), at(i, j - 1), at(i, j + 1))
PYTHON
printf '%s\n' '0 FILE yard.ldr' '1 16 0 0 0 1 0 0 0 1 0 0 0 1 ball.ldr' \
    '3 2 0 20 0 900 20 0 0 20 900' '0 FILE ball.ldr' | cat - ball.ldr >yard.mpd
for input in ball.ldr 'yard.mpd --submodel ball.ldr'; do
    # shellcheck disable=SC2086
    edgewise draw $input --curves smooth --view front --ortho --format json -o ball.json
    python3 - <<'PYTHON'
import json
drawing = json.load(open("ball.json"))
numbers = [n for path in drawing["paths"] for point in path["screen"] for n in point[:2]]
assert 4 <= min(numbers) and max(numbers) <= 508, (min(numbers), max(numbers))
PYTHON
done
edgewise render yard.mpd --submodels --turntable 2 --size 200,300 --out-dir yard
edgewise render ball.ldr --turntable 2 --size 300 -o ball.png
cmp ball-001.png yard/yard-300-001-ball-001.png
sed '2a 1 16 0 0 0 1 0 0 0 1 0 0 0 1 none.ldr' yard.mpd | cat - <(echo 0 FILE none.ldr) >hollow.mpd
exits 0 edgewise render hollow.mpd --submodels --margin 2 --size 16 --out-dir hollow
said 'nothing to draw'

# Curves are smoothed before a warp, and a sheet has them too.
for options in 'render --warp=twist:rate=1' 'draw --sheet' 'render --eye=0,-5,-21'; do
    for curves in smooth authored; do
        # shellcheck disable=SC2086
        edgewise $options $part --curves $curves --format png -o "$curves.out"
    done
    differ smooth.out authored.out
done
