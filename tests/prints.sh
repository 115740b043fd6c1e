#!/bin/bash
# The prints of BrickLink Studio: where they lie, and which way up.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"
command -v convert >/dev/null || skip 'ImageMagick is not installed'

# Red and green over blue and yellow; and all magenta.
four=$(convert \( xc:red xc:lime +append \) \( xc:blue xc:yellow +append \) -append -scale 800% \
    -strip png:- | base64 -w0)
magenta=$(convert xc:magenta -scale 800% -strip png:- | base64 -w0)

# seen FILE [VIEW]: the colours in the middles of its quarters, as letters. Unprinted is white.
seen() {
    exits 0 edgewise render "$1" --view "${2:-front}" --ortho --shading none --no-lines --margin 0 \
        --color '#FFFFFF' --size 64 -o seen.png
    said_nothing
    convert seen.png -alpha off -format \
        '%[hex:p{16,16}] %[hex:p{48,16}] %[hex:p{16,48}] %[hex:p{48,48}]' info: |
        sed 's/FF0000/r/g; s/00FF00/g/g; s/0000FF/b/g; s/FFFF00/y/g; s/FF00FF/m/g; s/FFFFFF/w/g; s/ //g'
}

part() { printf '%s\r\n' '0 A part' '0 BFC CERTIFY CCW' "${@:2}" >"$1"; }
at_origin='0 0 0 1 0 0 0 1 0 0 0 1'

# Faces with their own coordinates, whose v runs upwards, however they are wound or repaired.
square='-10 10 0 10 10 0 10 -10 0 -10 -10 0 0 0 1 0 1 1 0 1'
part quad.dat '0 PE_TEX_PATH -1' "0 PE_TEX_INFO $four" "4 16 $square"
equal "$(seen quad.dat)" rgby
part clockwise.dat '0 BFC CW' "0 PE_TEX_INFO $four" \
    '3 16 -10 10 0 10 -10 0 10 10 0 0 0 1 1 1 0' '3 16 -10 10 0 -10 -10 0 10 -10 0 0 0 0 1 1 1'
equal "$(seen clockwise.dat)" rgby
echo '1 16 0 0 0 -1 0 0 0 1 0 0 0 1 quad.dat' >mirrored.ldr
equal "$(seen mirrored.ldr)" gryb
part mapped.dat "4 16 $square"
equal "$(seen mapped.dat)" wwww
part above.dat '0 PE_TEX_PATH 0' "0 PE_TEX_INFO $magenta" '0 PE_TEX_PATH 1' "0 PE_TEX_INFO $four" \
    '2 24 0 0 0 1 0 0' '1 16 0 0 5 -1 0 0 0 1 0 0 0 -1 mapped.dat' "1 16 $at_origin mapped.dat"
equal "$(seen above.dat) $(seen above.dat back)" 'rgby mmmm'
part nearest.dat '0 PE_TEX_PATH 0' "0 PE_TEX_INFO $four" '0 PE_TEX_PATH -1' \
    "0 PE_TEX_INFO $magenta" "1 16 $at_origin mapped.dat"
equal "$(seen nearest.dat)" rgby
part padded.dat "0 PE_TEX_INFO $four" "4 16 ${square% 0 0 1 0 1 1 0 1} 0 0 0 0 0 0 0 0"
equal "$(seen padded.dat)" wwww

# A box on the top of a library's tile, in the space of a primitive that is stretched. Seen from
# the top, x runs to the right and z upwards.
part tile.dat '0 PE_TEX_PATH 0 0' \
    "0 PE_TEX_INFO 0 0.1 0 -2 0 0 0 0.3 0 0 0 -2 20 -20 -20 20 $four" "1 16 $at_origin tile-2x2.dat"
equal "$(seen tile.dat top) $(seen tile.dat bottom)" 'rgby wwww'
equal "$(edgewise info --json tile.dat | jq -c '[.parts[].name, .triangles]')" \
    "$(edgewise info --json tile-2x2.dat | jq -c '["tile.dat", .triangles]')"
echo '1 16 0 0 0 -1 0 0 0 1 0 0 0 1 tile.dat' >mirrored.ldr
equal "$(seen mirrored.ldr top)" gryb
exits 0 edgewise bake tile.dat -o tile.ewc
equal "$(seen tile.ewc top)" rgby

# The box of a sheared subfile undoes that shear.
part slanted.dat '4 16 0 10 0 20 10 0 0 -10 0 -20 -10 0'
part sheared.dat '0 PE_TEX_PATH 0' '0 PE_TEX_NEXT_SHEAR' \
    "0 PE_TEX_INFO 0 0 0 20 0 -20 0 0 -20 0 2 0 -10 10 10 -10 $four" \
    '1 16 0 0 0 1 -1 0 0 1 0 0 0 1 slanted.dat'
equal "$(seen sheared.dat)" rgby

# A print spreads from its box to faces that touch, but not to others, nor round the back.
front='0 0 0 20 0 0 0 0 -20 0 1 0 -10 10 10 -10'
top_half='4 16 -10 0 0 10 0 0 10 -10 0 -10 -10 0'
part bent.dat "0 PE_TEX_INFO $front $four" "$top_half" '4 16 -10 2 2 10 2 2 10 0 0 -10 0 0' \
    '4 16 -10 10 4 10 10 4 10 2 2 -10 2 2' '4 16 -10 -10 0 10 -10 0 10 10 9 -10 10 9'
equal "$(seen bent.dat) $(seen bent.dat back)" 'rgby wwww'
part apart.dat "0 PE_TEX_INFO $front $four" "$top_half" '4 16 -10 10 4 10 10 4 10 0 4 -10 0 4'
equal "$(seen apart.dat)" rgww

# The last print on a face wins. A face of unknown winding takes one from either side.
part two.dat "0 PE_TEX_INFO $front $four" \
    "0 PE_TEX_INFO 0 5 0 20 0 0 0 0 -10 0 1 0 -10 5 10 -5 $magenta" "$top_half" \
    '4 16 -10 10 0 10 10 0 10 0 0 -10 0 0'
equal "$(seen two.dat)" rgmm
printf '%s\n' "0 PE_TEX_INFO $front $four" '4 16 -10 -10 0 10 -10 0 10 10 0 -10 10 0' >loose.ldr
equal "$(seen loose.ldr)" rgby

# In a Studio file: from CustomParts, and flattened in model2.ldr.
exits 0 edgewise render "$srcdir/tests/faults/studio/print.io" --shading none -o print.png
said_nothing
edgewise export "$srcdir/tests/faults/studio/print.io" -o print.obj
[[ -s print-texture0.png ]]
echo "1 16 $at_origin bl_9pb1.dat" >model.ldr
printf '%s\n' '0 FILE m.io' "1 -1 $at_origin 9pb1.dat" '0 FILE 9pb1.dat' '0 PE_TEX_PATH 0 2' \
    "0 PE_TEX_INFO $four" "4 -1 $square" >model2.ldr
zip -q flat.io model.ldr model2.ldr
equal "$(seen flat.io)" rgby

# Studio's copy also serves where a path may lead astray in our library, if it has the print.
mkdir CustomParts
part CustomParts/bl_9pb1.dat '0 PE_TEX_PATH 0 99' "0 PE_TEX_INFO $front $magenta" \
    "1 16 $at_origin tile-2x2.dat"
zip -qr flat.io CustomParts
equal "$(seen flat.io)" rgby
sed -i /PE_TEX/d model2.ldr
zip -q unprinted.io model.ldr model2.ldr CustomParts/*
exits 3 edgewise info unprinted.io

# A print that cannot be drawn is not passed over.
lost() {
    part lost.dat "${@:2}" "1 16 $at_origin tile-2x2.dat"
    exits 3 edgewise info lost.dat
    said "$1"
}
lost 'does not lead to its faces' '0 PE_TEX_PATH 0 99' "0 PE_TEX_INFO $front $four"
lost 'does not lead to its faces' '0 PE_TEX_PATH x' "0 PE_TEX_INFO $four"
lost 'does not lead to its faces' '0 PE_TEX_PATH 0' "0 PE_TEX_INFO 99${front#0} $four"
lost 'not a sound PNG' "0 PE_TEX_INFO ${four:0:60}"
lost 'is not understood' "0 PE_TEX_INFO 1 2 3 $four"
edgewise bake tile-2x2.dat -o baked.ewc
exits 3 edgewise info -L baked.ewc tile.dat
said 'is baked already'

# Prints times faces count towards the limit on expansion.
{
    for _ in {1..4000}; do echo "0 PE_TEX_INFO $front $magenta"; done
    for _ in {1..9000}; do echo "$top_half"; done
} >many.dat
exits 1 edgewise info many.dat
said 'past the limit'
