#!/bin/bash
# The render command: its outputs, their names and its refusals.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

rover=$srcdir/samples/models/rover.mpd
size_of() { od -An -j16 -N8 -tu4 --endian=big "$1" | xargs; }
listing() { (cd "$1" && LC_ALL=C && find . -name '*.png' | cut -c3- | sort | xargs); }
differ() { if cmp -s "$1" "$2"; then fail "$1 and $2 are the same"; fi; }

exits 0 edgewise render brick-2x4 -o brick.png
said_nothing
equal "$(size_of brick.png)" '512 512'
edgewise render brick-2x4 -o - | cmp - brick.png

# A cache gives the picture of its source, prints and glass included, on any number of threads.
edgewise bake "$srcdir/samples/models/lighthouse.mpd" -o lighthouse.ewc
edgewise render -j1 "$srcdir/samples/models/lighthouse.mpd" --size 600x400 -o source.png
edgewise render -j3 lighthouse.ewc --size 600x400 -o cache.png
equal "$(size_of cache.png)" '600 400'
cmp source.png cache.png

# Every option bears on the picture.
edgewise render dome-4x4 --size 96 -o plain.png
for options in '--view 10,20' --ortho '--fov 60' '--scale 0.5' '--margin 20' '--eye 0,-90,-200' \
    '--eye 0,0,-200 --target 9,0,0' '--color red' '--background white' '--shading flat' \
    '--shading none' '--line-width 3' --no-lines '--aa 1' '--aa 16' '--near 130' '--far 130' \
    '--look instructions' '--edge-color red'; do
    # shellcheck disable=SC2086
    edgewise render dome-4x4 --size 96 $options -o other.png
    if cmp -s plain.png other.png; then fail "$options changes nothing"; fi
done

if has_opengl; then
    edgewise render dome-4x4 --size 96 --conditional stencil -o other.png
    differ plain.png other.png
fi

# No picture loads OpenGL unless it is asked to.
LD_DEBUG=files edgewise render "$srcdir/samples"/{models,gems,meshes} --size 32 --aov depth \
    --out-dir no-opengl 2>loaded.txt
grep -q 'file=libisal' loaded.txt || fail 'the loader names no library'
equal "$(grep -Ei 'file=lib(osmesa|egl|gl)' loaded.txt)" ''

# Many pictures of each input, each the same as when it is made alone.
edgewise render brick-1x1 wheel --color 4,blue --size 32,48x40 --out-dir lists
equal "$(listing lists)" "$(echo {brick-1x1,wheel}-{4,blue}-{32,48x40}.png)"
edgewise render wheel --color blue --size 48x40 -o - | cmp - lists/wheel-blue-48x40.png
edgewise render wheel --color '#102030,2' --view top,10,-20 --size 32 --out-dir named \
    --name '{color}/{name}.{view}'
equal "$(listing named)" "$(echo {102030,2}/wheel.{10_-20,top}.png)"

mkdir turn steps
edgewise render wheel --turntable 3 --size 32 -o turn/wheel.png
equal "$(listing turn)" "$(echo wheel-00{0,1,2}.png)"
differ turn/wheel-000.png turn/wheel-001.png

edgewise render "$rover" --steps --fade 0.5 --size 64 -o steps/step.png
edgewise render "$rover" --step 2 --fade 0.5 --size 64 -o - | cmp - steps/step-002.png
edgewise render "$rover" --step 2 --size 64 -o unfaded.png
differ unfaded.png steps/step-002.png
differ steps/step-001.png steps/step-002.png

# A look only sets defaults, in whatever order the options come.
booklet() { edgewise render "$rover" --size 64 -o - "$@"; }
booklet --step 2 --look instructions >marked.png
booklet --step 2 --highlight '#FF1FB4' --look instructions | cmp - marked.png
booklet --step 2 --highlight none --look instructions >unmarked.png
differ marked.png unmarked.png
booklet --step 2 --highlight yellow >marked.png
differ marked.png unfaded.png
booklet --step 2 --highlight none --edge-color auto --look catalog | cmp - unfaded.png
booklet --step 2 --edge-color authored >authored.png
differ authored.png unfaded.png
for option in --highlight --edge-color; do
    exits 1 edgewise render "$rover" --step 2 $option yelow -o refused.png
    said Yellow
done

printf '%s\n' '0 FILE all.ldr' '1 4 0 0 0 1 0 0 0 1 0 0 0 1 inner.ldr' \
    '1 1 50 0 0 1 0 0 0 1 0 0 0 1 brick-1x1.dat' '0 FILE inner.ldr' \
    '1 16 0 0 0 1 0 0 0 1 0 0 0 1 dome-4x4.dat' >nested.mpd
edgewise render nested.mpd --submodel INNER --color 16 --size 96 -o - | cmp - plain.png
sed '3a 0 STEP\n1 2 0 -50 0 -1 0 0 0 1 0 0 0 1 INNER.ldr' nested.mpd >twice.mpd
edgewise render twice.mpd --submodels --steps --size 96 --out-dir booklet
equal "$(listing booklet)" 'twice-001-inner-001.png twice-002-all-001.png twice-002-all-002.png'
edgewise render dome-4x4 --color 4 --size 96 -o - | cmp - booklet/twice-001-inner-001.png
edgewise render twice.mpd --step 2 --size 96 -o - | cmp - booklet/twice-002-all-002.png
[[ $(edgewise info twice.mpd --json) == *'"submodels":[{"name":"inner.ldr","steps":1}]'* ]] ||
    fail 'info does not list the submodel'

mkdir -p blank/parts
printf '0 ~Nothing\n0 !LDRAW_ORG Part\n' >blank/parts/empty.dat
edgewise render -q -L blank empty --size 1 -o empty.png
equal "$(size_of empty.png)" '1 1'

for options in '--size 0' '--size 16385' '--aa 0' '--view sideways' '--fade 0.5' '--target 1,2,3' \
    '--no-lines --line-width 2' '--ortho --fov 20' '--near 5 --far 4' '--color #12' \
    '--conditional stencil --depth-slices 2' '--backend vulkan' '--submodels --step 1' \
    '--highlight red' '--no-lines --edge-color red' '--look glossy'; do
    # shellcheck disable=SC2086
    exits 2 edgewise render wheel $options -o refused.png
done
exits 1 edgewise render "$rover" --step 999 -o refused.png
said 'has no step 999'
exits 1 edgewise render "$rover" --submodel nothing -o refused.png
said "has no submodel named 'nothing'"
