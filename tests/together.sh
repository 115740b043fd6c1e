#!/bin/bash
# Every command takes every kind of input with its features combined, and gives the same from a
# source as from its cache.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

mkdir models
convert -size 2x2 xc:red -fill blue -draw 'point 0 0' models/print.png
cat >models/mixed.ldr <<'END'
1 4 0 0 0 1 0 0 0 1 0 0 0 1 wheel.dat
0 STEP
0 !TEXMAP NEXT PLANAR -30 -30 30 30 -30 30 -30 30 30 print.png
4 15 -30 -30 30 30 -30 30 30 30 30 -30 30 30
0 ROTSTEP 0 20 0
1 47 0 0 -30 10 0 0 0 10 0 0 0 5 box.dat
END
for format in obj ply stl glb; do
    edgewise export models/mixed.ldr -o "models/as-$format.$format"
done

warp='--warp twist:axis=y,rate=0.5'
runs=(
    "render png --size 48 --steps --fade 0.5 --turntable 2 $warp --ior 1.4 --depth-slices 2"
    'render png --size 48 --ortho --hidden dotted --shading flat --color 2'
    "draw svg --steps --hidden dotted --contours smooth --fill --size 48 $warp --tolerance 1px"
    'draw json --turntable 2'
    "export glb $warp"
    'export json'
    "dice stl $warp"
)
for source in models/{mixed.ldr,as-*.{obj,ply,stl,glb}} "$srcdir/samples/meshes/page.mesh.json"; do
    edgewise bake "$source" --compress -o baked.ewc
    equal "$(edgewise info --json baked.ewc)" "$(edgewise info --json "$source")"
    for run in "${runs[@]}"; do
        read -r command format options <<<"$run"
        rm -rf 1 2
        if [[ $source == *.json ]]; then # passes refuse these
            options=$(sed -E 's/--(fade|depth-slices|color) [0-9.]+//g' <<<"$options")
        fi
        # shellcheck disable=SC2086
        {
            exits 0 edgewise "$command" "$source" --format "$format" $options --out-dir 1
            exits 0 edgewise "$command" baked.ewc --format "$format" $options --out-dir 2 -j 1
        }
        compgen -G "1/*.$format" >/dev/null || fail "$run wrote nothing for $source"
        diff -r -x .edgewise-state 1 2 || fail "$run differs for the cache of $source"
    done
done
