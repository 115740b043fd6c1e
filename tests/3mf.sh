#!/bin/bash
# 3MF as it is packed and as slicers save it. check-3mf.c has its XML, colours, paint and beams.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

faults=$srcdir/tests/faults/3mf

# unpack SEED: the files of one of the fuzzer's listings, in the folder `parts`.
unpack() {
    rm -rf parts
    mkdir -p parts/_rels parts/Metadata
    awk '/^>>> / { file = "parts/" substr($0, 5); next } { print >file }' "$srcdir/fuzz/seeds/3mf/$1"
}
pack() { rm -f a.3mf && (cd parts && zip -qr "$@" ../a.3mf .); }
field() { jq -c "$1" stdout; }
parts() { jq -r '[.parts[] | "\(.name) \(.rgb) \(.count)"] | sort | join(", ")' stdout; }
colours() { edgewise export a.3mf -o a.obj "$@" && sed -n 's/^newmtl //p' a.mtl | sort | xargs; }
bounds_of() { edgewise export a.3mf --submodel "$1" -o a.stl && edgewise info --json a.stl | jq -c .bbox; }
reads() { exits 0 edgewise info --json "$@" && said_nothing; }

for name in thumbnail zip64 production-path empty-object; do
    reads "$faults/$name.3mf"
    equal "$name $(field '[.triangles, .bbox, .up]')" "$name [12,[0,0,0,10,10,10],\"z\"]"
done
reads "$faults/inline-and-path.3mf"
equal "$(field .triangles)" 8
reads "$faults/inch.3mf"
equal "$(field .metres_per_unit)" 0.0254
reads "$faults/metre.3mf"
equal "$(field .metres_per_unit)" 1
exits 0 edgewise info --json "$faults/negative-volume.3mf"
said 'negative volume'
equal "$(field .bbox)" '[0,0,0,10,10,10]'

# Bambu Studio: one mesh is two solids and a modifier, and each instance has its plate.
unpack seed-bambu && pack
reads a.3mf
equal "$(field '[.title, .triangles, .meshes, .bbox]')" '["Two plates",8,1,[0,0,0,7,6,1]]'
equal "$(parts)" 'Left #00FF00 1, Pin #FF0000 2, Right #0000FF 1'
equal "$(field '[.submodels[].name] | sort')" '["Pair","Plate 1","Spares"]'
equal "$(bounds_of Spares) $(bounds_of 'Plate 1')" '[6,0,0,7,1,1] [0,0,0,3,6,1]'
equal "$(colours --submodel Spares)" '0000FF FF0000'
equal "$(colours --submodel Pair)" '0000FF 00FF00'
equal "$(colours --color '#123456')" 123456

# The same, however it is zipped: stored, as ZIP64, with data descriptors, or with a password.
reads a.3mf && mv stdout usual
for option in -0 -fz -fd; do
    pack "$option"
    reads a.3mf && cmp stdout usual
done
echo secret >password
pack -P secret
reads a.3mf --password-file password && cmp stdout usual
exits 1 edgewise info a.3mf
said 'is encrypted'

# And however its names are spelt.
mv 'parts/o 1' 'parts/O%201' && mv parts/Metadata parts/METADATA && pack
reads a.3mf && cmp stdout usual
sed -i 's|/o%201|\\o 1|' parts/m && pack
reads a.3mf && cmp stdout usual

# And whatever scripts get wrong around the model.
unpack seed-bambu && mkdir parts/3D
{ printf '\n <?xml version="1.0"?>' && cat parts/m && printf '\0\0<'; } >parts/3D/3dmodel.model
for change in 'rm parts/m' 'truncate -s0 parts/_rels/.rels' 'rm parts/_rels/.rels'; do
    $change && pack
    reads a.3mf && cmp stdout usual
done

# Bambu Studio escapes a title twice, and some texts not at all.
unpack seed-bambu
sed -i 's|<model|& xmlns:BambuStudio="b"|; s|Two plates|Bob\&amp;apos;s \&amp;amp; \&amp;lt|' parts/m
sed -i 's|Left|R\&D|; s|Right|Geh\xE4use|; s|"Pin"|"\x01\xC3\xA9\&amp;"|' parts/Metadata/model_settings.config && pack
reads a.3mf
equal "$(field .title)" '"Bob'\''s & &lt"'
equal "$(parts)" '?é& #FF0000 2, Geh?use #0000FF 1, R?D #00FF00 1'

# The filament of an only volume gives way to its object's.
unpack seed-bambu
sed -i 's|subtype="normal_part"/>|><metadata key="extruder" value="2"/></part>|' parts/Metadata/model_settings.config && pack
equal "$(colours --submodel Spares)" '0000FF 00FF00'
sed -i 's|"Pin"/>|&<metadata key="extruder" value="1"/>|' parts/Metadata/model_settings.config && pack
equal "$(colours --submodel Spares)" '0000FF FF0000'

# Volumes may lie within a group, but not one that holds itself.
unpack seed-bambu
sed -i 's|<object id="2">|&<components><component objectid="7"/></components></object><object id="7">|' parts/m && pack
reads a.3mf && cmp stdout usual
sed -i 's|<object id="7"><components>|&<component objectid="7"/>|' parts/m && pack
exits 1 edgewise info a.3mf
said 'holds itself'

# A part has its own unit, and one that nothing uses is not read.
unpack seed-bambu
sed -i 's/<model>/<model unit="centimeter">/' 'parts/o 1'
echo '<' >parts/unused.model && pack
reads a.3mf
equal "$(field .metres_per_unit) $(bounds_of Spares)" '0.001 [-3,0,0,7,10,10]'

# Early versions kept an item's object in a further part.
unpack seed-bambu && cp parts/m parts/objects
sed -i 's|<item |&q:path="/objects" |g' parts/m && pack
reads a.3mf && cmp stdout usual

# Without its settings, a modifier would be drawn as a solid.
unpack seed-bambu && echo '<config><' >parts/Metadata/model_settings.config && pack
exits 3 edgewise info a.3mf
said 'left out settings from Metadata/model_settings.config'
unpack seed-bambu && sed -i 's|q:path="/o%201" objectid="1" transform="1|q:path="/gone" objectid="1" transform="1|' parts/m && pack
exits 3 edgewise info a.3mf
said 'lacks the model part /gone'

unpack seed-bambu && echo '<model><resources/><build/></model>' >parts/m
echo G28 >parts/Metadata/plate_1.gcode && pack
exits 1 edgewise info a.3mf
said 'is a sliced plate'

# PrusaSlicer 2: volumes are ranges of triangles, and a further instance is a component.
unpack seed-prusa && pack
reads a.3mf
equal "$(parts)" 'Floor #00FF00 2, Roof #FF8000 2'
equal "$(field '[[.submodels[].name], (.area * 1000 | round)]')" '[["Tent"],3732]'
sed -i 's/lastid="3"/lastid="30"/' parts/Metadata/Slic3r_PE_model.config && pack
exits 0 edgewise info a.3mf
said 'volumes do not fit'
rm parts/Metadata/Slic3r_PE.config && pack
exits 0 edgewise info a.3mf
said 'others stand in'

unpack seed-prusa3 && pack
reads a.3mf
equal "$(field .triangles) $(parts)" '2 Wedge #0000FF 1'
equal "$(colours)" '0000FF FF0000'

unpack seed-cura && pack
reads a.3mf
equal "$(field '[.triangles, [.parts[].name]]')" '[1,["Kept"]]'

# Cura's paint is a texture that is not meant to be seen.
painted_in_cura() {
    unpack seed-cura && printf '\x89PNG tEXtDescription\0{"%s": [0, 1]}' "$1" >parts/1.png
    sed -i 's|<model|& xmlns:cura="c"|; s|v2="2"|& pid="4" p1="0"|
        s|<resources>|&<texture2d id="3" path="1.png"/><texture2dgroup id="4" texid="3"><tex2coord/></texture2dgroup>|' parts/m
    pack
}
painted_in_cura seam
reads a.3mf
painted_in_cura extruder
exits 3 edgewise info a.3mf
said 'painted in Cura'

# A part has the colour of its object, and slices beside its mesh do no harm.
slice="xmlns:s='http://schemas.microsoft.com/3dmanufacturing/slice/2015/07' requiredextensions='s'"
unpack seed-cura
sed -i "s|<model|& $slice|; s|name=.Kept.|& pid='3' s:slicestackid='4'|
    s|<resources>|&<basematerials id='3'><base displaycolor='#102030'/></basematerials><s:slicestack id='4'/>|" parts/m && pack
reads a.3mf
equal "$(parts)" 'Kept #102030 1'

# What is refused.
refuses() {
    unpack seed-cura && sed -i "$1" parts/m && pack
    exits 1 edgewise info a.3mf
    said "$2"
}
refuses "s|<model|& $slice|; s|<object|& s:meshresolution='lowres'|" '3dmanufacturing/slice/2015/07'
for uri in securecontent/2019/04 volumetric/2022/01 displacement/2023/10; do
    refuses "s|<model|& xmlns:p='http://schemas.microsoft.com/3dmanufacturing/$uri' requiredextensions='p'|" \
        "requires the extension http://schemas.microsoft.com/3dmanufacturing/$uri"
done
refuses 's|<model|<!DOCTYPE model [<!ENTITY a "b">]>&|' 'has a DTD'
refuses 's|</model>||' 'it is cut short'
refuses 's|model|html|g' 'its root element is <html>'
refuses 's|True|False|; s|component objectid="1"|component objectid="2"|' 'holds itself'
refuses "s|<build>|&$(printf '<a>%.0s' {1..300})|" 'nest more than'
echo 'solid a' >text.3mf
exits 1 edgewise info text.3mf
said 'is not a zip'
unpack seed-cura && head -c 10000000 /dev/zero | tr '\0' ' ' >>parts/m && pack
exits 1 edgewise info a.3mf
said 'unpacks to over the limit'
unpack seed-lattice && sed -i "s|<beams>|&$(printf '<beam/>%.0s' {1..9000})|" parts/m && pack
exits 1 edgewise info a.3mf
said 'beams and balls, the limit'
unpack seed-prusa && printf 's|48040A4853|%02000000d|' 0 | sed -i -f - parts/m && pack
exits 1 edgewise info a.3mf
said 'more paint than the limit'
unpack seed-cura && echo '<Relationships><Relationship Type="/encryptedfile"/></Relationships>' >parts/_rels/.rels && pack
exits 1 edgewise info a.3mf
said 'secure content'
unpack seed-cura && pack -0 && sed -i 's/<vertices>/<vertoces>/' a.3mf
exits 1 edgewise info a.3mf
said 'the zip is damaged'

# A part of several blocks, on one thread or two. Damage shows only at its end.
unpack seed-cura
{ printf 's|<triangles>|&' && printf '<triangle v1="0" v2="1" v3="3"/>%.0s' {1..80000} && echo '|'; } |
    sed -i -f - parts/m
for jobs in 1 2; do
    pack
    reads -j $jobs a.3mf
    equal "$(field .triangles)" 80001
    pack -0 && sed -i 's/<vertices>/<vertoces>/' a.3mf
    exits 1 edgewise info -j $jobs a.3mf
    said 'the zip is damaged'
done

# What is left out.
leaves_out() {
    unpack seed-cura && sed -i "$1" parts/m && pack
    exits 3 edgewise info a.3mf
    said "$2"
}
leaves_out 's|v2="2"|v2="4"|' 'whose vertex is missing'
leaves_out 's|x="1"|x="1,5"|' 'not three numbers'
leaves_out 's|<item objectid="2"|<item objectid="9"|' 'left out the object 9'
leaves_out 's|<item objectid="1"|& transform="1 0 0"|' 'out of range'
leaves_out 's|<item objectid="1"|& transform="1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"|' 'out of range'
leaves_out 's|<resources>|&<colorgroup id="3"><color color="red"/></colorgroup>|; s|v2="2"|& pid="3"|' 'not #RRGGBB'
leaves_out 's|<resources>|&<object id="3" slicestackid="4"/>|; s|<build>|&<item objectid="3"/>|' '<slicestack>'
leaves_out 's|<mesh>|<v:levelset xmlns:v="v">|; s|</mesh>|</v:levelset>|' '<v:levelset>'
leaves_out 's|v2="2"|& paint_color="43"|' 'painted colours that are damaged'

# What PrusaSlicer itself writes, from an STL and from a project.
if command -v prusa-slicer >/dev/null; then
    resave() { HOME=$PWD env -u LD_PRELOAD prusa-slicer --export-3mf --dont-arrange "$@" >/dev/null; }
    edgewise export "$faults/thumbnail.3mf" -o cube.stl
    resave cube.stl -o cube.3mf
    reads cube.3mf
    equal "$(field '[.triangles, .signed_volume, [.parts[].name]]')" '[12,1000,["cube.stl"]]'
    resave "$faults/negative-volume.3mf" -o cut.3mf
    exits 0 edgewise info --json cut.3mf
    equal "$(field '[.triangles, .signed_volume]')" '[12,1000]'
fi

samples=${EDGEWISE_DATA-}/formats/3mf
if [[ -d $samples && -f ${EDGEWISE_EXPECTED-}/3mf.tsv ]]; then
    python3 "$srcdir/tests/expected.py" "$EDGEWISE" table "$EDGEWISE_EXPECTED/3mf.tsv" "$samples" "$LDRAWDIR"
    exits 0 edgewise info "$samples"/MUSTPASS_*.3mf "$samples/pyramid.3mf"
    exits 3 edgewise info "$samples/variable_voronoi.3mf"
    said 'without clipping'
else
    echo "skipped the consortium's samples: EDGEWISE_DATA or EDGEWISE_EXPECTED lacks them"
fi
