#!/bin/bash
# Units, up axes and far origins, from reading to writing.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

# box INPUT [OPTION...]: its bounds, to five decimals.
box() { edgewise info --json "$@" | jq -r '[.bbox[] | . * 1e5 | round / 1e5 + 0] | join(" ")'; }
exported() { edgewise export "${@:2}" -o "out.$1" && box "out.$1"; }
alike() { (($(compare -metric AE -fuzz 10% "$1" "$2" null: 2>&1 || :) < 20)) || fail "$1 is unlike $2"; }
formats=(obj ply stl glb)
edgewise export brick-2x4 -o brick.glb

# A brick is 32 by 16 mm, and 9.6 high below its studs, in every format and by way of any.
equal "$(exported stl brick-2x4)" '-16 -8 -9.6 16 8 1.6'
equal "$(exported obj brick-2x4)" '-0.016 -0.0096 -0.008 0.016 0.0016 0.008'
equal "$(exported ply brick-2x4)" '-0.016 -0.0096 -0.008 0.016 0.0016 0.008'
equal "$(exported stl brick-2x4 --keep-coordinates)" '-40 -4 -20 40 24 20'
equal "$(exported stl brick.glb)" '-16 -8 -9.6 16 8 1.6'

# A source with no unit keeps its numbers, until it is given one or an axis. So does its cache.
printf 'v 0 0 0\nv 1 0 0\nv 0 2 3\nf 1 2 3\n' >plain.obj
edgewise bake plain.obj -o plain.ewc
for input in plain.obj plain.ewc; do
    equal "$(exported stl $input)" '0 0 0 1 2 3'
    equal "$(exported stl $input --unit cm --up z)" '0 0 0 10 20 30'
    equal "$(exported stl $input --unit in)" '0 -76.2 0 25.4 0 50.8'
    equal "$(exported stl $input --up y)" '0 -3 0 1 0 2'
done
edgewise bake plain.obj --unit mm -o plain.ewc
equal "$(exported ply plain.ewc)" '0 0 0 0.001 0.002 0.003'
kept=$srcdir/tests/kept/format-1-packed.ewc
equal "$(exported stl "$kept" --select tube.obj)" '-1 0 -1 1 1 1'

# A cube of side 0.2 at survey coordinates is what it is at home.
far=$srcdir/tests/faults/far-from-origin.obj
bounds='512345.1 5412345.1 100 512345.3 5412345.3 100.2'
sed 's/v 512345\(.*\) 5412345\(.*\) 100/v 0\1 0\2 0/' "$far" >home.obj
edgewise render home.obj --size 96 -o home.png
edgewise render home.obj --size 96 --eye 0.9,0.7,0.8 --target 0.2,0.2,0.1 -o home-eye.png
edgewise bake "$far" --compress -o far.ewc
sed '$i o second' "$far" >objects.obj
{ printf '{"vertices":{"position":[' && awk '/^v/ { printf "%s[%s,%s,%s]", n++ ? "," : "", $2, $3, $4 }' "$far"
    echo ']},"sets":{"a":{"triangles":[[0,1,7]]}}}'; } >far.mesh.json
equal "$(box objects.obj)" "$bounds"
equal "$(box far.mesh.json)" "$bounds"
for format in "${formats[@]}"; do edgewise export "$far" -o "far-as.$format"; done
for input in "$far" far.ewc far-as.{obj,ply,stl,glb}; do
    equal "$(box "$input")" "$bounds"
    equal "$(edgewise info --json "$input" | jq '.area * 1e5 | round')" 24000
    edgewise render "$input" --up y --size 96 -o far.png
    alike far.png home.png
done
edgewise render "$far" --size 96 --eye 512345.9,5412345.7,100.8 --target 512345.2,5412345.2,100.1 -o far.png
alike far.png home-eye.png
ends() { jq -r "[$1] | transpose | map(min) + map(max) | join(\" \")"; }
equal "$(edgewise draw far.ewc --format json -o - | ends '.paths[].points[]')" "$bounds"
equal "$(edgewise export far.ewc --format json -o - | ends '.creases[].p0')" "$bounds"
equal "$(exported stl "$far" --unit m)" '512345100 -100200 5412345100 512345300 -100000 5412345300'

# Floats that are enough stay floats.
printf 'v 1000 0 0\nv 1001 0 0\nv 1000 1 0\nf 1 2 3\n' >near.obj
equal "$(exported stl near.obj) $(wc -c <out.stl)" '1000 0 0 1001 1 0 134'

# Warps work in the source's coordinates, and may take a model out or bring it home.
equal "$(exported obj "$far" --warp move:by=-512345,-5412345,-100)" '0.1 0.1 0 0.3 0.3 0.2'
equal "$(exported obj home.obj --warp move:by=512345,5412345,100)" "$bounds"
edgewise render home.obj --size 96 --warp twist:axis=y,rate=200,centre=0.2,0.2,0.1 -o home.png
edgewise render "$far" --size 96 --warp twist:axis=y,rate=200,centre=512345.2,5412345.2,100.1 -o far.png
alike far.png home.png
place brick-2x4.dat 4 >home.ldr
sed 's/4 0 0 0/4 5000000 0 7000000/' home.ldr >far.ldr
edgewise render home.ldr far.ldr --size 96 --out-dir .
alike far.png home.png
equal "$(box far.ldr)" '4999960 -4 6999980 5000040 24 7000020'

# What Assimp has rounded away cannot be brought back, so that is said.
{ printf 'OFF\n8 1 0\n' && sed -n 's/^v //p' "$far" && echo '3 0 3 7'; } >far.off
if [[ $(edgewise --version) != *'without Assimp'* ]]; then
    exits 3 edgewise info far.off
    said 'rounds its points'
fi

# A warp that keeps shapes keeps instancing, and a submodel is warped as a whole model is.
{
    for n in {1..60}; do echo "1 16 $((n * 50)) 0 0 0 0 1 0 1 0 -1 0 0 row.ldr"; done
} >grid.ldr
for n in {1..60}; do echo "1 4 $((n * 50)) 0 0 1 0 0 0 1 0 0 0 1 brick-2x2.dat"; done >row.ldr
edgewise bake grid.ldr -o grid.ewc
warps=(--warp 'turn:axis=x,angle=90' --warp scale:by=-2 --warp 'move:by=1,2,3')
edgewise bake grid.ldr "${warps[@]}" -o warped.ewc
(($(wc -c <warped.ewc) < $(wc -c <grid.ewc) * 5 / 4))
equal "$(box grid.ewc) / $(box warped.ewc)" '30 -4 -3020 3020 24 -30 / -6039 -6038 -45 -59 -58 11'
equal "$(exported obj warped.ewc --submodel row --keep-coordinates)" "$(exported obj row.ldr "${warps[@]}" --keep-coordinates)"

# A submodel with coordinates of its own keeps them, however far out it is placed.
printf '0 FILE m.ldr\n1 4 20000 0 0 1 0 0 0 1 0 0 0 1 s.ldr\n0 FILE s.ldr\n3 16 0 0 0 9 0 0 0 9 0\n' >placed.mpd
sed s/20000/0/ placed.mpd >near.mpd
edgewise bake placed.mpd -o placed.ewc
for input in near.mpd placed.mpd placed.ewc; do
    equal "$(exported ply $input --submodel s --keep-coordinates)" '0 0 0 9 9 0'
    edgewise render $input --submodel s --eye 10,-10,-40 --size 32 -o "$input.png"
    cmp near.mpd.png "$input.png"
done

# What one origin cannot save is not passed off as right.
{ cat "$far" && printf 'o other\nv 0.1 0 0\nv 0.3 0 0\nv 0.1 0.2 0\nf -3 -2 -1\n'; } >apart.obj
exits 0 edgewise info apart.obj
said 'has 1 object so small and far out'
echo '3 16 5412345.1 0 0 5412347.3 0 0 5412345.1 2 0' >rounded.ldr
exits 3 edgewise info rounded.ldr
said 'they are rounded'
