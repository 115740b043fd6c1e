#!/bin/bash
# A reader written from the specification finds in a cache what Edgewise does.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

python=/usr/bin/python3 # the one that sees the system's packages
$python -c 'import xxhash, zstandard' 2>/dev/null || skip "no python3-xxhash or python3-zstandard"

for how in --quiet --compress; do
    edgewise bake "$srcdir/samples/models/rover.mpd" tile-2x2-compass wheel $how -o x.ewc
    $python "$srcdir/tests/cache_reader.py" x.ewc >theirs
    edgewise info x.ewc --json >ours
    equal "$(jq -n --slurpfile ours ours --slurpfile theirs theirs '
        def exact: [.name, .title, .pairs, .creases];
        [$ours, $theirs] | transpose | map(select(
            (.[0] | exact) == (.[1] | exact) and (.[0].area / .[1].area - 1 | fabs) < 1e-3 and
            (map(.bbox) | transpose | all(.[0] - .[1] | fabs < 1e-3)))) | length')" 3
done

# An origin, a transient with its first and its end step, and a name with a folder.
$python "$srcdir/tests/cache_reader.py" "$srcdir/tests/kept/format-2.ewc" >theirs
equal "$(jq -c '[.name, .transients, (.bbox[0] * 100 | round)]' theirs | paste -sd ' ')" \
    '["east/plot.obj",[],51234510] ["hover.ldr",[[1,2]],0] ["west/plot.obj",[],-51234510]'

# Vertex colours and a PBR material, as they were kept and as they are written again.
edgewise bake "$srcdir/tests/kept/format-2-materials.ewc" -o again.ewc
for cache in "$srcdir/tests/kept/format-2-materials.ewc" again.ewc; do
    equal "$($python "$srcdir/tests/cache_reader.py" "$cache" | tee -a theirs | jq -c .materials)" \
        '[["ff0000ff","00ff00ff","0000ffff"],[0.75,0.25,1,0,0,2]]'
done

# A !PREVIEW that turns the back to the front.
$python "$srcdir/tests/cache_reader.py" "$srcdir/tests/kept/format-2-preview.ewc" >>theirs
edgewise draw "$srcdir/tests/kept/format-2-preview.ewc" --view auto --save-camera camera -o a.svg
equal "$(jq -c '.direction | map(. * 100 | round)' camera)" '[61,50,-61]'

# The kept caches hold every section that the specification lists.
specified=$(grep -oP '^\.It \K[A-Z]{4}(?= Ta)|^[A-Z]{4}(?= has one)' "$srcdir/man/edgewise-cache.5")
$python "$srcdir/tests/cache_reader.py" "$srcdir/tests/kept/format-1-packed.ewc" >>theirs
jq -r '.tags[]' theirs | sort -u >kept
equal "$(sort -u <<<"$specified" | comm -3 - kept | xargs)" 'MODS RECS' # the index's
