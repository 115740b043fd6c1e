#!/bin/bash
# STEP and IGES keep their assemblies, names, colours and units, and say what they lose.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

python3 "$srcdir/tests/brep/write.py"
if [[ $(edgewise --version) == *'without Open CASCADE'* ]]; then
    exits 1 edgewise info cube.step
    said 'need Open CASCADE'
    skip 'there is no Open CASCADE'
fi

# facts FILE FILTER [OPTION...]: of a file that gives no message.
facts() {
    exits 0 edgewise info --json "$1" "${@:3}"
    said_nothing
    jq -c "def near: . * 1000 | round / 1000 + 0; def box: .bbox | map(near); $2" stdout
}

# colours FILE VIEW X...: the colours at those places along a row of the model.
colours() {
    local x
    edgewise render "$1" -o row.png --view "$2" --ortho --shading none --aa 1 --margin 0 --size "$3"
    for x in "${@:4}"; do
        convert row.png -format "%[hex:p{$x,h/2}] " info:
    done
}

# ---- Assemblies, names and units ----

equal "$(facts cube.step '[.triangles, .lines, .creases, .up, .metres_per_unit, (.signed_volume | near)]')" \
    '[12,12,0,"z",0.001,1]'
equal "$(facts assembly.step '[.title, .meshes, .triangles, .metres_per_unit, box, (.signed_volume | near)]')" \
    '["top",3,72,0.0254,[-1,0,0,3,8,5],13]'
equal "$(facts assembly.step '[.parts[] | [.name, .count]] | sort')" "[[\"it's a cube\",4],[\"metric\",1]]"
edgewise export assembly.step --submodel 'pair 歯車 é' --keep-coordinates -o pair.stl
equal "$(facts pair.stl box)" '[0,0,0,3,1,1]'
equal "$(facts mapped.step '[box, (.signed_volume | near), .parts[0].count]')" '[[0,-2,0,7,1,2],9,2]'
equal "$(facts metres.step '[.metres_per_unit, box]')" '[1,[-0.01,-0.01,-0.01,0.01,0.01,0.01]]'
equal "$(facts metres.step .triangles --tolerance 0.00001)" "$(facts sphere.step .triangles --tolerance 0.01)"
equal "$(facts far.step '[box, (.area | near)]')" '[[400000000,50000000,0,400000000.25,50000000.25,0.25],0.375]'

# ---- Colours ----

equal "$(colours colours.step front 190x10 5 25 45 65 85 105 145 165 185)" \
    '336699FF FF0000FF 00000000 00FF00FF 336699FF FFFF00FF 00000000 00000000 B4B8BCFF '
equal "$(colours colours.step back 190x10 85)" 'FF0000FF '
equal "$(facts row.step '[.meshes, .triangles]')" '[3,360]'
edgewise export colours.step -o colours.obj
equal "$(awk '$1 == "d" && $2 < 1 { printf "%.2f", $2 }' colours.mtl)" 0.25

# ---- Lines ----

# Seams are not lines, nor are the joints of two halves; and a thin pin stays round.
for file in sphere lunes torus; do
    equal "$(facts $file.step '[.lines, .creases]' --tolerance 5)" '[0,0]'
done
for file in cylinder halves pin; do
    equal "$(facts $file.step '[.lines, .creases]' --tolerance 5)" '[48,0]'
done
equal "$(facts wire.step '[.lines > 12, box]')" '[true,[0,0,0,1,1,3]]'

# OCCT cannot mesh this wall as it translates it. The area is pi (5 + 3 sqrt 2), the volume 7 pi / 3.
equal "$(facts frustum.step '[.area, .signed_volume] | map(. * 100 | round)' --tolerance 0.0001)" '[2904,733]'

# ---- Files as people save them ----

edgewise export assembly.step -o plain.stl
sed 's/$/\r/' assembly.step | { printf '\xef\xbb\xbf/* a comment */\r\n' && cat; } >dos.STP
iconv -t UTF-16 assembly.step >wide.stp
zip -q packed.zip assembly.step
for file in dos.STP wide.stp packed.zip; do
    exits 0 edgewise export $file -o other.stl
    said_nothing
    cmp -i 80 plain.stl other.stl
done
sed -e "s/6B6F/6B\r\n6F/g; s/a cube/a cu\r\nbe/g" -e '$s/;//' assembly.step >wrapped.step
equal "$(facts wrapped.step .parts)" "$(facts assembly.step .parts)"
edgewise export wrapped.step --submodel 'pair 歯車 é' -o pair.stl
equal "$(facts - .triangles --stdin-name a.step <assembly.step)" 72
for name in 'Gehäuse' $'Geh\xe4use'; do
    LC_ALL=C sed "s/'cube'/'$name'/g" cube.step >named.step
    equal "$(facts named.step '.parts[0].name')" '"Gehäuse"'
done

# ---- Other files ----

mkdir sub
mv inner.step escaping.step sub
exits 3 edgewise info outer.step
said 'cannot find the part leaf.step'
cp cube.step sub/leaf.step
equal "$(facts outer.step '[.triangles, box]')" '[36,[0,0,0,5,1,1]]'
exits 3 edgewise info sub/escaping.step
said '--asset-root'
equal "$(facts sub/escaping.step .triangles --asset-root .)" 24
exits 3 edgewise info self.step
said 'holds itself'
exits 3 edgewise info native.step
said 'cannot find the part bolt.CATPart'
equal "$(wc -l <stderr)" 1

edgewise bake outer.step -o outer.ewc
cp sphere.step sub/leaf.step
edgewise bake outer.step -o outer.ewc
equal "$(facts outer.ewc '.bbox[5] | round')" 10

# ---- What cannot be drawn ----

refused() {
    exits 1 edgewise info "${@:2}"
    said "$1"
}
refused TESSELLATED tessellated.step
exits 3 edgewise info half-tessellated.step
said 'left out the TESSELLATED_'
said "of 'scan'"
equal "$(facts both.step .triangles)" 12
refused 'hold themselves' cycle.step
refused 'instances' explosion.step
refused 'too fine' sphere.step --tolerance 0.000005
refused 'too fine' cube.step --tolerance 1e-12
head -c 3000 cube.step >short.step
refused 'cut short' short.step
head -n 12 loose.igs >short.igs
refused 'cut short' short.igs
echo 'solid x' | tee other.igs >other.step
refused 'not a STEP file' other.step
refused 'not an IGES file' other.igs
printf 'ISO-10303-21;\nnonsense\nEND-ISO-10303-21;\n' >nonsense.step
refused damaged nonsense.step

# Whichever record is lost or garbled, that is said, and nothing crashes.
for kind in PLANE ADVANCED_FACE FACE_OUTER_BOUND EDGE_LOOP ORIENTED_EDGE EDGE_CURVE VERTEX_POINT LINE \
    VECTOR DIRECTION CARTESIAN_POINT CLOSED_SHELL MANIFOLD_SOLID_BREP; do
    sed "0,/=$kind(/{/=$kind(/d}" wire.step >damaged.step
    exits 3 edgewise info damaged.step
    said 'which the file lacks'
done
sed '0,/=CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(/s//=)(/' assembly.step >damaged.step
exits 3 edgewise info damaged.step
said 'cannot be parsed'
sed '0,/=PLANE(/s//=NO_SUCH_SURFACE(/' cube.step >damaged.step
exits 3 edgewise info damaged.step
said "left out faces or curves of 'cube'"

# ---- IGES ----

equal "$(facts loose.igs '[.triangles, .lines, .metres_per_unit, box, (.signed_volume | near)]')" \
    '[12,13,0.0254,[0,0,0,1,1,2],1]'
equal "$(facts subfigures.igs '[box, (.area | near), .parts[0].name, .parts[0].count]')" \
    '[[0,0,0,5,3,2],30,"cube",2]'
equal "$(colours subfigures.igs top 50x30 40)$(colours subfigures.igs front 50x20 40)" '336699FF FF0000FF '
exits 3 edgewise info csg.igs
said 'CSG solid'

# ---- Caches and threads ----

samples=/usr/share/opencascade/data
files=(colours.step torus.step)
[[ ! -d $samples/step ]] || files+=("$samples/step/screw.step" "$samples/iges/hammer.iges")
for file in "${files[@]}"; do
    exits 0 edgewise bake "$file" -o one.ewc -j 1 --force
    said_nothing
    edgewise bake "$file" -o two.ewc -j 2 --force
    cmp one.ewc two.ewc
    for output in 'render -o - --format png --size 200x200' 'draw -o - --format svg'; do
        read -ra words <<<"$output"
        cmp <(edgewise "${words[@]}" "$file") <(edgewise "${words[@]}" one.ewc)
    done
done

# Open CASCADE's own integrals over the exact solid, of which a mesh has a little less.
if [[ -d $samples/step ]]; then
    equal "$(facts "$samples/step/screw.step" '[.area / 1929.33, .signed_volume / 3788.27] | map(near)' \
        --tolerance 0.001)" '[1,1]'
fi
