#!/bin/bash
# How the studio look goes with the rest of render.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

rover=$srcdir/samples/models/rover.mpd
brilliant=$srcdir/samples/gems/brilliant.obj
plain=(--size 64 --studs plain --seams 0 --curves authored)
studio() { edgewise render --look studio "${plain[@]}" "$@"; }
catalog() { edgewise render --no-lines "${plain[@]}" "$@"; }
differ() { ! cmp -s "$1" "$2" || fail "$1 and $2 are the same"; }

exits 0 studio "$rover" -o rover.png
said_nothing
catalog "$rover" --aa 16 -o catalog.png
differ rover.png catalog.png

edgewise bake "$rover" -o rover.ewc
studio rover.ewc -o cached.png
cmp rover.png cached.png
studio "$rover" --no-culling -o unculled.png
cmp rover.png unculled.png

# Maps are kept from frame to frame, and must not outlast their step or their model.
studio "$rover" --steps --fade 0.5 -o steps.png
studio "$rover" --step 2 --fade 0.5 -o second.png
cmp steps-002.png second.png
studio brick-round-6x6 brick-1x1 -j1 --out-dir batch
studio brick-1x1 -o alone.png
cmp batch/brick-1x1.png alone.png

# With no lights and no ground in view, colours stay exact.
studio "$rover" --shading none --view -20,30 --margin 4 -o unlit.png
catalog "$rover" --shading none --aa 16 --view -20,30 --margin 4 -o exact.png
cmp unlit.png exact.png

for options in '--ior glass' '--aa 4 --depth-slices 3' '--aa 1' '--aa 9' '--aa 4 --ortho' \
    '--aa 4 --eye 0,-60,-200' '--aa 4 --aov depth,normal,id'; do
    read -ra words <<<"$options"
    [[ $options == *--eye* ]] || words+=(--margin 4) # the looks' own margins differ
    exits 0 studio "$rover" "${words[@]}" -o with.png
    said_nothing
    catalog "$rover" "${words[@]}" -o without.png
    differ with.png without.png
done
cmp with.depth.pfm without.depth.pfm
cmp with.normal.png without.normal.png

exits 0 edgewise render "$brilliant" --look studio --size 64 -o gem.png
said_nothing
