#!/bin/bash
# The options and messages of refraction, and how it goes with the rest of render.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

brilliant=$srcdir/samples/gems/brilliant.obj
rover=$srcdir/samples/models/rover.mpd
render() { edgewise render --size 64 "$@"; }
differ() { ! cmp -s "$1" "$2" || fail "$1 and $2 are the same"; }

# An index of 1 is no refraction, whatever the material says.
render "$rover" -o plain.png
render "$rover" --ior 1 -o one.png
cmp plain.png one.png
exits 0 render "$rover" --ior glass -o glass.png
said_nothing
differ plain.png glass.png
render "$rover" --ior 1.52 -o number.png
cmp glass.png number.png

# A material's index counts without --ior, from a cache too, unless its model of light has none.
exits 0 render "$brilliant" -v -o own.png
said 'visited'
said 'culled'
said 'the deepest met 31 facets'
render "$brilliant" --ior Diamond -o named.png
cmp own.png named.png
edgewise bake "$brilliant" -o brilliant.ewc
render brilliant.ewc -o cached.png
cmp own.png cached.png
cp "$brilliant" .
sed 's/illum 7/illum 9/' "${brilliant%.obj}.mtl" >brilliant.mtl
render brilliant.obj -o unlit.png
render "$brilliant" --ior 1 -o off.png
cmp unlit.png off.png
differ own.png off.png

# Colourless glass is the same however transparent it is said to be.
sed 's/^d .*/d 0/' "${brilliant%.obj}.mtl" >brilliant.mtl
render brilliant.obj --no-lines -o unseen.png
render "$brilliant" --no-lines -o seen.png
cmp unseen.png seen.png

# Every option has an effect.
for option in '--bounces 4' '--dispersion diamond' '--no-fresnel' '--show-bounces' \
    '--environment plain.png' '--warp twist:rate=10'; do
    # shellcheck disable=SC2086
    exits 0 render "$brilliant" $option -v -o option.png
    said 'visited'
    differ own.png option.png
done
render "$brilliant" --dispersion 1 -o three.png
render "$brilliant" --dispersion 1 --bands 6 -o six.png
differ three.png six.png
render "$rover" --ior glass --absorption 0 -o pale.png
differ glass.png pale.png

# A frame of a series is the picture that it would be alone.
printf '1 36 0 0 0 1 0 0 0 1 0 0 0 1 brick-1x2.dat\n0 STEP\n1 1 0 0 30 1 0 0 0 1 0 0 0 1 brick-1x2.dat\n' >steps.ldr
camera=(--eye '40,-40,-150' --target '0,10,0' --ior 1.5)
render steps.ldr "${camera[@]}" --steps --out-dir steps
frames=(steps/*.png)
equal "${#frames[@]}" 2
render steps.ldr "${camera[@]}" -o last.png
cmp last.png "${frames[1]}"
differ "${frames[0]}" "${frames[1]}"
echo '1 36 0 0 0 1 0 0 0 1 0 0 0 1 brick-1x2.dat' >faded.ldr
printf '0 STEP\n1 1 0 0 9000 1 0 0 0 1 0 0 0 1 brick-1x2.dat\n' >>faded.ldr
render faded.ldr "${camera[@]}" --no-lines --step 2 --fade 1 -o faded.png
render faded.ldr "${camera[@]}" --no-lines --step 2 --absorption 0 -o colourless.png
cmp faded.png colourless.png
exits 0 render "$brilliant" --turntable 3 -v -o turn.png
equal "$(grep -c visited stderr)" 3
differ turn-000.png turn-001.png

exits 0 render brick-1x1 --ior 1.5 -o opaque.png
said 'nothing is transparent'
exits 0 render "$rover" --bounces 5 -o idle.png
said '--bounces has no effect'
exits 0 render brick-round-2x2 --color 47 --ior glass --beam-budget 1 -o held.png
said 'too complex for --beam-budget 1'
printf '4 47 -9 -9 0 9 -9 0 9 9 0 -9 9 0\n' >sheet.ldr
exits 0 render sheet.ldr --ior 1.5 --turntable 2 -o sheet.png
equal "$(grep -c 'sheet.ldr is not closed' stderr)" 1

exits 2 render "$brilliant" --ior dimond -o bad.png
said 'diamond'
exits 2 render "$brilliant" --ior 0.5 -o bad.png
exits 2 render "$brilliant" --bounces 256 -o bad.png
exits 2 render "$brilliant" --bands 6 -o bad.png
exits 1 render "$brilliant" --environment missing.png -o bad.png
said 'missing.png'
exits 1 render "$brilliant" --environment sheet.ldr -o bad.png
cat >passes.json <<'END'
{"vertices": {"position": [[0, 0], [1, 0], [0, 1]]}, "sets": {"a": {"triangles": [[0, 1, 2]]}},
 "passes": [{"sets": ["a"], "color": "#FFFFFF80"}]}
END
exits 1 render passes.json --ior 1.5 -o bad.png
said 'drawn in passes cannot be refracted'
awk 'BEGIN {
    print "0 FILE vast.ldr\n1 47 0 0 0 1 0 0 0 1 0 0 0 1 part.dat\n0 FILE part.dat\n0 !LDRAW_ORG Part"
    for (i = 0; i < 4100; i++) print "1 16", i, "0 0 1 0 0 0 1 0 0 0 1 stud-fan.dat"
    print "0 FILE stud-fan.dat\n0 !LDRAW_ORG Primitive"
    for (i = 0; i < 4100; i++) print "3 16 0 0", i, "1 0", i, "0 1", i
}' >vast.mpd
exits 1 render vast.mpd --ior 1.5 -o bad.png
said 'limit of 16000000 distinct triangles'
[[ ! -e bad.png ]] || fail 'a refused picture was written'

# Real parts are not watertight, but light finds its way through them.
[[ -n ${EDGEWISE_DATA:-} ]] || exit 0
for part in 30153 3065 6141; do
    exits 0 render -L "$EDGEWISE_DATA/ldraw" "$part" --color 47 --ior 1.58 --view 30,45 --view -40,10 --out-dir real
    said_nothing
done
