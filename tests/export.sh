#!/bin/bash
# The export command.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

rover=$srcdir/samples/models/rover.mpd
fact() { edgewise info --json "$1" | jq -c "$2"; }

# A source, its cache and a pipe give the same bytes.
edgewise bake "$rover" -o rover.ewc
mkdir cached
for format in glb obj ply stl json; do
    exits 0 edgewise export "$rover" -o "rover.$format"
    said_nothing
    edgewise export rover.ewc -o "cached/rover.$format"
    cmp "rover.$format" "cached/rover.$format"
    [[ $format == obj ]] || edgewise export "$rover" --format $format -o - | cmp - "rover.$format"
done

# An OBJ has its materials beside it, and in a pipe it has none.
equal "$(grep -c '^mtllib rover.mtl$' rover.obj)" 1
[[ -s $(sed -n 's/^map_Kd -clamp on //p' rover.mtl) ]]
edgewise export "$rover" --format obj -o - >piped.obj
equal "$(grep -c mtl piped.obj || true)" 0
exits 0 edgewise info piped.obj rover.obj
said_nothing

# JSON holds what info counts, and the contours that a cache has stored.
equal "$(jq -c '[(.pairs, .creases, .contours) | length]' rover.json)" "$(fact "$rover" '[.pairs, .creases, 0]')"
edgewise bake cylinder-4x4x2 --view front --view 20,30 -o views.ewc
edgewise export views.ewc -o views.json
equal "$(jq -c '[.contours[].paths | length > 0]' views.json)" '[true,true]'
equal "$(jq '[.contours[].paths[].points[] | .[0] * .[0] + .[2] * .[2] | sqrt] | max | round' views.json)" 40

# Options
edgewise export brick-2x2 --color '#102030' --no-lines -o brick.obj
equal "$(grep Kd brick.mtl)" 'Kd 0.0627 0.1255 0.1882'
equal "$(fact brick.obj .lines)" 0
printf '%s\n' '0 FILE a.ldr' '3 4 0 0 0 1 0 0 0 1 0' '0 STEP' '1 4 0 0 5 1 0 0 0 1 0 0 0 1 b.ldr' \
    '0 FILE b.ldr' '4 4 0 0 0 2 0 0 2 2 0 0 2 0' >steps.mpd
edgewise export steps.mpd --step 1 --keep-coordinates -o first.stl
equal "$(fact first.stl .area)" 0.5
edgewise export steps.mpd --submodel b --keep-coordinates -o b.ply
equal "$(fact b.ply .bbox)" '[0,0,0,2,2,0]'
exits 1 edgewise export steps.mpd --submodel c -o c.obj
said "no submodel named 'c'"
[[ ! -e c.obj && ! -e c.mtl ]]
exits 2 edgewise export steps.mpd --no-lines -o x.json
exits 2 edgewise export steps.mpd --color red -o x.stl

# A name stays a name.
odd=$'a"b\nf 1 1 1\\'
cp b.ply "$odd.ply"
edgewise export "$odd.ply" --format obj --out-dir odd
equal "$(cat odd/*.obj | grep -c '^f')" 2
equal "$(edgewise export "$odd.ply" --format json -o - | jq -r .name)" "$odd.ply"

# An OBJ does not write over the library that it was read with.
cp brick.mtl before.mtl
mv brick.obj source.obj
exits 1 edgewise export source.obj -o brick.obj
cmp brick.mtl before.mtl

# A JPEG goes through as it is, gives PLY its colours, and is left out if it is cut short.
convert -size 64x64 xc:'#0000FE' -quality 100 blue.jpg
printf 'newmtl a\nmap_Kd blue.jpg\n' >photo.mtl
printf 'mtllib photo.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n' >photo.obj
edgewise export photo.obj -o copy.obj
cmp blue.jpg copy-texture0.jpg
edgewise export photo.obj -o photo.ply
equal "$(tail -c 4 photo.ply | od -An -tx1)" ' 00 00 fe ff'
truncate -s -10 blue.jpg
exits 3 edgewise export photo.obj -o photo.glb
said 'not a sound JPEG'

# A PNG's gamma is ignored.
convert -size 4x4 xc:'#804020' -set gamma 1 -define png:include-chunk=gAMA PNG24:linear.png
grep -qa gAMA linear.png
printf 'newmtl a\nmap_Kd linear.png\n' >photo.mtl
edgewise export photo.obj -o photo.ply
equal "$(tail -c 4 photo.ply | od -An -tx1)" ' 80 40 20 ff'

# --up decides which way a GLB is turned.
edgewise export b.ply --up z -o up.glb
grep -qa '"rotation":\[-0.707[0-9]*,0.0,0.0,0.707' up.glb
