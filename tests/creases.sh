#!/bin/bash
# Creases are told from noise unless an angle is given, on real scans and real machined parts.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

creases() { edgewise info --json "$@" | jq .creases; }

python3 - >rough.obj <<'END'
import random
random.seed(1)
n = 40
for i in range(n * n):
    print("v", i % n, i // n, random.uniform(-0.2, 0.2))
for i in range(n * (n - 1)):
    if i % n < n - 1:
        print("f", i + 1, i + 2, i + n + 2, i + n + 1)
END
equal "$(creases rough.obj)" 0
plain=$(creases rough.obj --crease-angle 30)
((plain > 100)) || fail "the plain threshold finds $plain creases"

# The silhouettes of its bumps leave no speck, though they do at a plain threshold.
has_specks() {
    local view=(rough.obj --up z --size 96x24 --ortho --scale 3 --view '20,0' --shading none)
    edgewise render "${view[@]}" "$@" -o lined.png 2>/dev/null
    edgewise render "${view[@]}" "$@" --no-lines -o bare.png 2>/dev/null
    ! cmp -s lined.png bare.png
}
! has_specks || fail "bumps show as specks"
has_specks --crease-angle 180 || fail "no bump has a silhouette"

# A cache and an export keep what they were made with.
edgewise bake rough.obj -o rough.ewc
equal "$(creases rough.ewc)" 0
exits 1 edgewise info rough.ewc --crease-angle 30
said 'was baked with no crease angle given'
edgewise bake rough.obj --crease-angle 30 -o plain.ewc
equal "$(creases plain.ewc) $(creases plain.ewc --crease-angle 30)" "$plain $plain"
edgewise export rough.obj -o rough.glb
edgewise export rough.obj --crease-angle 30 -o plain.glb
equal "$(creases rough.glb) $(creases plain.glb)" "0 $plain"

# An incremental run tells the two apart.
edgewise bake rough.obj --out-dir out
edgewise bake rough.obj --out-dir out --crease-angle 30
equal "$(creases out/rough.ewc)" "$plain"

[[ ${EDGEWISE_DATA-} ]] || skip "EDGEWISE_DATA does not name the real meshes"
meshes=$EDGEWISE_DATA/meshes
for smooth in koala.obj spot_quadrangulated.obj; do
    equal "$(creases "$meshes/$smooth")" 0
done
for machined in featuretype.STL featuretype.ply plate_holes.STL multibody.stl; do
    equal "$(creases "$meshes/$machined")" "$(creases "$meshes/$machined" --crease-angle 30)"
done
gears=$EDGEWISE_DATA/formats/3mf/heartgears.3mf
(($(creases "$gears") >= $(creases "$gears" --crease-angle 30))) || fail "the gears lost edges"
