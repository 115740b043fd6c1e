#!/bin/bash
# The dice command, --warp on the others, and mesh files through the cache.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

meshes=$srcdir/samples/meshes
twist=(--warp 'twist:axis=y,rate=2')
field() { edgewise info --json "$2" | grep -oP "\"$1\":\K(\[.*?\]|[^,]*)" | head -n 1; }
more() { (($1 > $2)) || fail "$1 is not more than $2"; }

# Every command warps alike.
exits 0 edgewise dice brick-2x4 "${twist[@]}" -o diced.ewc
said_nothing
more "$(field triangles diced.ewc)" "$(field triangles brick-2x4)"
edgewise bake brick-2x4 "${twist[@]}" -o - | cmp - diced.ewc
edgewise dice brick-2x4 "${twist[@]}" -o diced.stl
edgewise export brick-2x4 "${twist[@]}" --format stl -o - | cmp - diced.stl
for command in render draw; do
    edgewise $command diced.ewc --size 128 -o "$command.out" --format png
    edgewise $command brick-2x4 "${twist[@]}" --curves authored --size 128 --format png -o - |
        cmp - "$command.out"
done
! has_opengl || exits 0 edgewise verify diced.ewc
for format in glb obj ply; do
    edgewise dice brick-2x4 "${twist[@]}" -o "diced.$format"
    equal "$(field triangles "diced.$format")" "$(field triangles diced.ewc)"
done

# Warps compose in the order given.
edgewise dice brick-1x1 --warp move:by=10,0,0 --warp scale:by=2 -o moved.ewc
equal "$(field bbox moved.ewc | tr -d '[]' | cut -d, -f1,4)" 0.0,40.0

# A tolerance in pixels follows the size of the picture.
edgewise dice brick-2x4 "${twist[@]}" --tolerance 0.5px --size 100 -o small.ewc
edgewise dice brick-2x4 "${twist[@]}" --tolerance 0.5px --size 2000 -o large.ewc
more "$(field triangles large.ewc)" $((3 * $(field triangles small.ewc)))

# A lens on the screen leaves the framing as it was.
lens() { echo "screen-fisheye:centre=50,90,radius=30,magnification=$1"; }
camera() { edgewise draw brick-2x4 --size 100 --warp "$(lens "$1")" --format json -o - |
    grep -oP '"eye": ?\[.*?\]'; }
equal "$(camera 5)" "$(camera 1)"
exits 1 edgewise render brick-2x4 --warp "$(lens 2)" --turntable 3 --size 100 -o turn.png
said 'one size and one view'

# All of a mesh file survives the cache, its rest shape too.
edgewise bake "$meshes" -o meshes.ewc
for name in page ribbon; do
    for options in '' '--tolerance 0.01' '--warp bend:rate=0.2'; do
        # shellcheck disable=SC2086
        exits 0 edgewise render "$meshes/$name.mesh.json" $options --size 200 -o source.png
        said_nothing
        # shellcheck disable=SC2086
        edgewise render meshes.ewc --select "$name*" $options --size 200 -o - | cmp - source.png
    done
done
edgewise dice meshes.ewc --select 'page*' --tolerance 5 -o coarse.ewc
more "$(field triangles "$meshes/page.mesh.json")" $((10 * $(field triangles coarse.ewc)))

# A file as Notepad saves it, and one without its texture.
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$meshes/ribbon.mesh.json"; } >RIBBON.MESH.JSON
equal "$(field area RIBBON.MESH.JSON)" "$(field area "$meshes/ribbon.mesh.json")"
cp "$meshes/page.mesh.json" .
exits 3 edgewise render page.mesh.json --size 64 -o page-alone.png
said page.png

# Refusals leave no output.
exits 2 edgewise dice brick-1x1 -o no.ewc
exits 2 edgewise dice brick-1x1 --warp twist:rate=fast -o no.ewc
said 'rate must be a number'
exits 2 edgewise dice brick-1x1 "${twist[@]}" --tolerance 0 -o no.ewc
exits 2 edgewise dice brick-1x1 "${twist[@]}" --size 100 -o no.ewc
exits 1 edgewise dice brick-1x1 --warp taper:rate=-0.1 -o no.ewc
said singular
exits 1 edgewise dice "$meshes/tower.ldr" --warp wave:amplitude=1,length=0.01 -o no.ewc
said 'limit of 20000000'
[[ ! -e no.ewc ]] || fail 'a refusal left its output'
exits 0 edgewise bake brick-1x1 --tolerance 1 -o plain.ewc
said 'no effect'
