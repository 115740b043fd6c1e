#!/bin/bash
# glTF as other programs write it, and our own exports, by their pictures.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

cases=$srcdir/tests/faults/gltf seeds=$srcdir/fuzz/seeds/glb
fact() { edgewise info --json "${@:2}" | jq -c "$1"; }
has() { command -v "$1" >/dev/null || { echo "skipped in part: there is no $1" && false; }; }
alike() {
    local count
    count=$(compare -metric AE -fuzz 10% "$1" "$2" null: 2>&1 || :)
    ((count <= $3)) || fail "$1 is unlike $2 in $count pixels"
}

# row FILE COUNT: the colours of so many pixels across the middle of a square.
row() {
    local format='' n
    for ((n = 0; n < $2; n++)); do format+=" %[hex:p{$((64 * (2 * n + 1) / (2 * $2))),30}]"; done
    exits 0 edgewise render "$cases/$1.gltf" --view front --ortho --shading none --no-lines \
        --size 64 --margin 0 -o row.png
    said_nothing
    convert row.png -depth 8 -format "${format# }" info:
}

red=FF0000FF green=00FF00FF blue=0000FFFF
equal "$(row mask 2) $(row blend 2)" "$green 00000000 $green 00000000"
equal "$(row blendfactor 1 | cut -c 7-) $(row vcalpha 1 | cut -c 7-)" '40 40'
equal "$(row factor 1) $(row vctint 1) $(row gamma 1)" "$red $red 804020FF"
equal "$(row clamp 4)" "$red $blue $blue $blue"
equal "$(row mirror 4)" "$red $blue $blue $red"

# An image that nothing shows is not looked at.
jq '.images += [{}] | .textures += [{source: 1}] | .materials[0].emissiveTexture = {index: 1}' \
    "$cases/mirror.gltf" >unseen.gltf
exits 0 edgewise info unseen.gltf
said_nothing

# With the nearest texel, there are no shades between two, in an export either.
jq '.samplers[0].magFilter = 9728' "$cases/mirror.gltf" >sharp.gltf
edgewise export sharp.gltf -o again.glb
edgewise export again.glb -o sharp.glb
shades() {
    edgewise render "$1" --view front --ortho --shading none --no-lines --size 64 --margin 0 -o shades.png
    convert shades.png -crop 64x1+0+5 -format %k info:
}
equal "$(shades sharp.gltf) $(shades sharp.glb)" '2 2'
(($(shades "$cases/mirror.gltf") > 2)) || fail 'a filtered texture has no shades'
equal "$(row transform 2) $(row uvshort 2)" "$blue $red $red $blue"
[[ $(row webp 1) == 7F4[01]1[D-F]FF ]] || fail "the lossy WebP is $(row webp 1)"
size='[.bbox[3:], .bbox[:3]] | transpose | map((.[0] - .[1]) * 1000 | round / 1000)'
equal "$(fact "$size" "$cases/quant.gltf")" '[1000,1000,0]'
equal "$(fact "$size" "$cases/skin.gltf") $(fact "$size" "$cases/morph.gltf")" '[1,1,0] [1,2,0]'
equal "$(fact .triangles "$cases/instancing.gltf")" 6

# Points alone fail as those of a PLY do.
jq '.meshes[0].primitives[0].mode = 0' "$cases/quant.gltf" >points.gltf
exits 1 edgewise render points.gltf -o points.png
said 'holds only points'

# UTF-16, the wrong extension, and a download that was cut short.
iconv -t UTF-16 "$cases/quant.gltf" >wide.gltf
cp "$seeds/exported.glb" binary.gltf
equal "$(fact .triangles wide.gltf) $(fact .triangles binary.gltf)" '2 4'
head -c -9 "$seeds/exported.glb" >short.glb
exits 1 edgewise info short.glb
said 'is cut short'
cp "$seeds/exported.glb" long.glb
printf '\1' | dd of=long.glb bs=1 seek=11 conv=notrunc status=none # overstates its length
equal "$(fact .triangles long.glb)" 4

# An incremental run follows the textures.
mkdir painted
cp "$srcdir"/fuzz/{beside/dots.png,seeds/gltf/seed-painted.gltf} painted
is_unchanged() {
    edgewise bake painted/seed-painted.gltf --out-dir baked --report report
    jq '.unchanged == true' report
}
equal "$(is_unchanged) $(is_unchanged)" 'false true'
cp row.png painted/dots.png
equal "$(is_unchanged)" false

# Our own export gives the picture and the strokes of its source.
printf '1 14 0 0 0 1 0 0 0 1 0 0 0 1 brick-2x4.dat\n1 15 0 -24 0 0 0 1 0 1 0 1 0 0 brick-2x2.dat\n' >two.ldr
printf '1 14 90 0 0 1 0 0 0 1 0 0 0 1 brick-2x2.dat\n1 14 0 0 70 1 0 0 0 1 0 0 0 1 brick-2x2.dat\n' >>two.ldr
strokes() {
    edgewise draw "$1" --format json -o - |
        jq -c '[.paths[].kind] | group_by(.) | map([.[0], length])'
}
for source in two.ldr "$srcdir/samples/gems/brilliant.obj"; do
    edgewise export "$source" -o own.glb
    edgewise render "$source" --size 200 -o source.png
    exits 0 edgewise render own.glb --size 200 -o own.png
    said_nothing
    alike source.png own.png 10
    equal "$(strokes own.glb)" "$(strokes "$source")"
done

# However small an export is made, its far lines stay hidden.
visible() { edgewise draw "$1" --format json -o - | jq '[.paths[] | select(.kind == "edge")] | length'; }
edgewise export two.ldr --unit um -o tiny.glb
equal "$(visible tiny.glb)" "$(visible two.ldr)"

# A crease that a wider angle would not find stays, as an edge line.
edgewise export "$source" --crease-angle 2 -o fine.glb
equal "$(fact '.lines + .creases' fine.glb)" "$(fact .creases "$source" --crease-angle 2)"

# can_decode SEED LIBRARY: it reads a tetrahedron, or else says what it lacks.
can_decode() {
    if edgewise info "$seeds/$1.glb" &>/dev/null; then
        equal "$(fact '[.triangles, (.area * 100 | round)]' "$seeds/$1.glb")" '[4,237]'
    else
        exits 1 edgewise info "$seeds/$1.glb"
        said "needs $2"
        echo "skipped in part: this build cannot decode $1"
        return 1
    fi
}

# gltfpack rounds all meshes to one grid, which is coarse for them unless the root has no scale.
edgewise export two.ldr --unit m -o two.glb
edgewise render two.glb --size 200 -o two.png
if can_decode meshopt meshoptimizer && has gltfpack; then
    for options in '' -c -cc -cf -noq '-mi -c' '-kn -vpn'; do
        # shellcheck disable=SC2086
        gltfpack -i two.glb -o packed.gltf $options &>/dev/null
        rm -f packed.fallback.bin
        exits 0 edgewise render packed.gltf --size 200 -o packed.png
        said_nothing
        alike two.png packed.png 100
        equal "$(fact '[.triangles, .lines]' packed.gltf)" "$(fact '[.triangles, .lines]' two.glb)"
    done
    exits 0 edgewise draw packed.gltf --submodel brick-2x4.dat -o part.svg
fi

if can_decode draco 'the module for Draco' && has draco_transcoder; then
    edgewise export two.ldr --unit m --no-lines -o faces.glb
    edgewise render faces.glb --size 200 --no-lines -o faces.png
    draco_transcoder -i faces.glb -o draco.gltf -qp 16 >/dev/null
    exits 0 edgewise render draco.gltf --size 200 --no-lines -o draco.png
    said_nothing
    alike faces.png draco.png 100
    # trimesh leaves the accessors on stubs of views.
    for count in 0 .count; do
        jq ".accessors[] |= . + {bufferView: 0, count: $count}" draco.gltf >stubs.gltf
        equal "$(fact .area stubs.gltf)" "$(fact .area draco.gltf)"
    done
    cp draco.bin sound.bin
    # The counts of points and faces follow a header of twelve bytes.
    printf '\xff\xff\xff\x7f\xff\xff\xff\x7f' | dd of=draco.bin bs=1 seek=12 conv=notrunc status=none
    exits 1 edgewise info draco.gltf
    said 'expands to more than'
    tr 'R' r <sound.bin >draco.bin
    exits 1 edgewise info draco.gltf
    said 'KHR_draco_mesh_compression has damaged data'
fi

# Khronos's sheets show a red cross, or a red field, where a reader goes wrong.
sheets=${EDGEWISE_DATA-}/formats/gltf
if [[ ! -d $sheets ]]; then
    echo "skipped in part: EDGEWISE_DATA has no formats/gltf"
    exit
fi
sheet() {
    exits 0 edgewise render "$sheets/$1" --view front --ortho --shading none --size 300 --margin 0 \
        --background white -o sheet.png
    said_nothing
}
count() {
    convert sheet.png -fuzz 25% -fill black +opaque "$1" -fill white -opaque "$1" \
        -format '%[fx:round(w * h * mean)]' info:
}
sheet TextureSettingsTest/TextureSettingsTest.gltf
equal "$(count red)" 0
sheet AlphaBlendModeTest.glb
equal "$(count red)" 0
# Untinted, the sheet of vertex colours has crosses in cyan, magenta and yellow.
sheet VertexColorTest/VertexColorTest.gltf
equal "$(count cyan) $(count magenta) $(count yellow)" '0 0 0'
(($(count red) > 100))
