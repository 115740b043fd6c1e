#!/bin/bash
# The draw command, stored views, and hidden lines over a rendered picture.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

check() { python3 -B "$srcdir/tests/drawing_check.py" "$@"; }
differ() { ! cmp -s "$1" "$2" || fail "$1 and $2 are the same"; }
rover=$srcdir/samples/models/rover.mpd

# The formats agree with each other, and only JSON has hidden lines unasked.
exits 0 edgewise draw brick-2x4 -o brick.json
said_nothing
check projection brick.json
edgewise draw brick-2x4 --hidden dotted -o dotted.svg
check same dotted.svg brick.json
grep -q 'id="hidden-edge".*stroke-dasharray="3 3"' dotted.svg
edgewise draw "$rover" --ortho --contours smooth --hidden none -o rover.json
check projection rover.json
edgewise draw "$rover" --ortho --contours smooth -o rover.svg
check same rover.svg rover.json
equal "$(grep -c '"visible":false' rover.json)" 0
grep -q 'id="contour"' rover.svg

edgewise draw brick-2x4 --hidden dotted --plotter -o cut.svg
equal "$(grep -c dasharray cut.svg)" 0
check half_inked dotted.svg cut.svg

edgewise draw "$rover" --hidden dotted -j 1 -o one.svg
edgewise draw "$rover" --hidden dotted -j 5 -o five.svg
cmp one.svg five.svg

# A brick of four studs is 32 mm long.
edgewise draw brick-2x4 --view top --ortho --true-scale 1:1 -o life.svg
check widest_mm life.svg 32
edgewise draw brick-2x4 --sheet --true-scale 5:2 -o sheet.svg
grep -q 'width="297mm" height="210mm"' sheet.svg
check widest_mm sheet.svg 80
edgewise draw brick-2x4 --sheet --size 800x600 -o sheet.json
equal "$(wc -l <sheet.json)" 4
check projection sheet.json
exits 1 edgewise draw brick-2x4 --sheet --true-scale 20:1 -o huge.svg
said "no more than"
[[ ! -e huge.svg ]]

printf '0 <b>&"\001 ]]>\n2 24 0 0 0 1 1 1\n' >odd.ldr
edgewise draw odd.ldr -o odd.svg
check title odd.svg $'<b>&"\xef\xbf\xbd ]]>'
mkdir -p blank/parts
printf '0 ~Nothing\n0 !LDRAW_ORG Part\n' >blank/parts/empty.dat
for format in svg png json; do
    edgewise draw -q -L blank empty --sheet --size 64 --hidden dotted -o "empty.$format"
done

# Frames of a turntable are what each view gives alone, from a source or from stored views.
views=(--turntable 4 --ortho --scale 2 --hidden solid --format json)
edgewise bake "$rover" --turntable 4 --ortho -o stored.ewc
exits 0 edgewise draw -v stored.ewc "${views[@]}" -o stored.json
equal "$(grep -c 'from a stored view' stderr)" 4
edgewise draw "$rover" "${views[@]}" -o fresh.json
for frame in 000 001 002 003; do cmp "stored-$frame.json" "fresh-$frame.json"; done
edgewise bake tyre --view 10,20 --view top --contours smooth -o tyre.ewc
exits 0 edgewise draw -v tyre.ewc --view 10,20 --contours smooth -o stored.svg
said "from a stored view"
edgewise draw tyre --view 10,20 --contours smooth -o fresh.svg
cmp stored.svg fresh.svg
exits 0 edgewise draw -v tyre.ewc --view 10,20 -o other.svg
said "found afresh"
edgewise export tyre.ewc -o tyre.json
grep -q '"contour"' tyre.json
edgewise bake tyre --view top --ortho -o tyre.ewc
exits 0 edgewise draw -v tyre.ewc --view top --ortho --warp twist:rate=2 -o warped.svg
said "found afresh"

# A step shows just what the finished model would without the later ones.
printf '1 4 0 0 0 1 0 0 0 1 0 0 0 1 brick-2x2.dat\n' >first.ldr
{ cat first.ldr && printf '0 STEP\n1 4 0 -24 0 1 0 0 0 1 0 0 0 1 brick-2x2.dat\n'; } >both.ldr
camera=(--eye "100,-150,-200" --target "0,0,0")
edgewise draw both.ldr --steps "${camera[@]}" -o step.json
edgewise draw first.ldr "${camera[@]}" -o first.json
edgewise draw both.ldr "${camera[@]}" -o both.json
cmp step-001.json first.json
cmp step-002.json both.json

edgewise draw brick-2x4 --size 96 --fill -o filled.svg
edgewise render brick-2x4 --size 96 -o plain.png
sed -n 's/.*base64,\([^"]*\)".*/\1/p' filled.svg | base64 -d >fill.png
equal "$(od -An -j16 -N8 -tu1 fill.png | xargs)" "0 0 0 192 0 0 0 192"
edgewise render brick-2x4 --size 96 --hidden dotted -o hidden.png
differ plain.png hidden.png
edgewise render brick-2x4 --size 96 --view top --ortho --color 47 -o clear.png
edgewise render brick-2x4 --size 96 --view top --ortho --color 47 --hidden dotted -o nothing.png
cmp clear.png nothing.png

awk 'BEGIN {
    for (i = 0; i < 200000; i++) printf "3 4 0 0 %d 1 0 %d 0 200 %d\n", i, i, i
    for (i = 1; i <= 1024; i++) printf "2 24 -99 %.1f 3e5 99 %.1f 3e5\n", i / 10, i / 10
}' >crowd.ldr
exits 1 edgewise draw crowd.ldr --view front --ortho -o crowd.svg
said 'past the limit of crowding'

while read -ra words; do
    exits 2 edgewise "${words[@]}" brick-2x4
done <<'END'
draw -o x.svg --dash 2
draw -o x.svg --hidden dotted --dash 0,1
draw -o x.svg --true-scale 1:1
draw -o x.svg --ortho --true-scale 1:0
draw -o x.svg --paper a3
draw -o x.svg --sheet --view top
draw -o x.png --plotter
draw -o x.json --fill
render -o x.png --opaque
bake -o x.ewc --contours smooth
END
