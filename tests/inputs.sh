#!/bin/bash
# Every form of input and library gives the same model.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

rover=$srcdir/samples/models/rover.mpd
cp -r "$LDRAWDIR" ldraw
chmod -R u+w ldraw
zip -qr complete.zip ldraw
facts() { edgewise info --json "$@" | jq -c '[.triangles, .lines, .conditional_lines, .parts, .bbox]'; }
wanted=$(facts "$rover")

edgewise bake ldraw/parts -L ldraw -o parts.ewc
LDRAWDIR='' HOME=/nonexistent edgewise bake complete.zip -o zipped.ewc
cmp parts.ewc zipped.ewc

edgewise bake "$rover" -o rover.ewc
edgewise bake -L complete.zip "$rover" -o again.ewc
cmp rover.ewc again.ewc
equal "$(LDRAWDIR='' HOME=$PWD facts "$rover")" "$wanted"
equal "$(facts - <"$rover")" "$wanted"
equal "$(facts - <rover.ewc)" "$wanted"
equal "$(facts <(cat rover.ewc))" "$wanted"

# A baked library serves parts as they are, stretched, and at another crease angle.
part=$(basename "$(find ldraw/parts -maxdepth 1 -name '*.dat' | sort | head -n 1)")
printf '1 4 0 0 0 %s %s\n' '1 0 0 0 1 0 0 0 1' "$part" '-2 0 0 0 1 0 0 0 1' "${part^^}" >two.ldr
measures() {
    edgewise info --json "$@" | jq -c '[.triangles, .pairs, .creases, .parts, (.signed_volume | round)]'
}
equal "$(measures -L parts.ewc two.ldr)" "$(measures two.ldr)"
equal "$(measures -L parts.ewc two.ldr --crease-angle 5)" "$(measures two.ldr --crease-angle 5)"
equal "$(facts "${part%.dat}")" "$(facts "ldraw/parts/$part")"
equal "$(facts -L parts.ewc "${part%.dat}")" "$(facts parts.ewc --select "${part^^}")"
exits 1 edgewise info no-such-part
said 'no such part'
exits 1 edgewise info rover.ewc --crease-angle 5
said 'was baked with a crease angle of 30'

# Folders and zips of them.
mkdir -p set/deeper set/.hidden caches empty
cp "$rover" set/a.mpd && cp "$rover" set/deeper/b.MPD && cp "$rover" set/.hidden/c.mpd
cp rover.ewc set && cp rover.ewc caches && echo '{}' >set/package.json
zip -qr set.zip set
names() { edgewise info --json "$@" | jq -r .name | xargs; }
for input in set set.zip; do
    equal "$(names "$input")" a.mpd
    equal "$(names -r "$input")" 'a.mpd b.MPD'
done
equal "$(names caches)" rover.mpd
exits 1 edgewise info empty
said 'has no model files'
head -c 1000 set.zip >cut.zip
exits 1 edgewise info cut.zip
said 'damaged or cut short'

# BrickLink Studio.
mkdir -p studio/CustomParts/parts
echo '1 4 0 0 0 1 0 0 0 1 0 0 0 1 mine.dat' >studio/model.ldr
echo '3 16 0 0 0 1 0 0 0 1 0' >studio/CustomParts/parts/mine.dat
(cd studio && zip -qr ../new.io . && zip -qr -P word ../old.io .)
equal "$(edgewise info --json new.io | jq -c '[.name, .triangles]')" '["new.io",1]'
exits 1 edgewise info old.io
said 'save it again'

# What is not LDraw says so.
echo '<html>Not found</html>' >page.ldr
exits 1 edgewise info page.ldr
said 'is not an LDraw file'
iconv -t UTF-16LE two.ldr >wide.ldr
exits 1 edgewise info wide.ldr
said 'UTF-16'

# So does an unknown format, be it binary, a zip, or text that has lines of numbers.
printf '\0\1\2' >set/house.skp
printf '  0\nSECTION\n  2\nHEADER\n  0\nEOF\n' >set/plan.dxf
printf '1 2 3\n4 5 6\n' >set/cloud.xyz
zip -q set/case.FCStd set/package.json
for name in house.skp plan.dxf cloud.xyz case.FCStd; do
    exits 1 edgewise info set/$name
    said "set/$name: error: is of an unknown format"
done
for name in house.skp cloud.xyz; do
    exits 1 edgewise info - <set/$name
    said 'is of an unknown format'
    said '; --stdin-name gives'
done
cp "$rover" rover.mpd.bak
equal "$(facts rover.mpd.bak)" "$wanted"

# A folder counts them, but not what meshes use.
touch set/paint.mtl set/paint.PNG set/.hidden.skp set/deeper/more.skp
exits 0 edgewise info --strict set
said 'set: note: passed over 5 files of an unknown format, such as case.FCStd'
exits 0 edgewise info -r set
said 'passed over 6 files'
exits 0 edgewise info -q set
said_nothing

# A mesh that is baked in many chunks, of flat, warped and empty faces, is the same on any threads.
awk 'BEGIN {
    for (i = 0; i < 160 * 160; i++) print "v", i % 160, int(i / 160), (i % 160 > 80) * (i * i % 7) / 9
    for (i = 1; i < 159 * 160; i++) if (i % 160) print "f", i, i + 1, i + 161, i + 160 "\nf", i, i, i + 1
}' >terrain.obj
edgewise bake terrain.obj -j 1 -o one.ewc
edgewise bake terrain.obj -j 3 -o three.ewc
cmp one.ewc three.ewc
edgewise export three.ewc -o terrain.ply
equal "$(edgewise info --json terrain.ply | jq .triangles)" $((2 * 159 * 159))
