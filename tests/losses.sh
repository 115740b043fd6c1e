#!/bin/bash
# Mistakes and accidents cost no earlier work.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

areas() { edgewise info --json "$1" | jq -r '"\(.name):\(.area)"' | paste -sd ' '; }

# An empty list leaves a cache and a gallery as they are. An empty cache is sound.
triangle a.ldr 1
triangle b.ldr 2
triangle c.ldr 3
edgewise bake a.ldr b.ldr c.ldr -o keep.ewc
cp keep.ewc before.ewc
exits 0 edgewise bake --files-from /dev/null -o keep.ewc
said 'left as it was'
cmp keep.ewc before.ewc
edgewise bake --files-from /dev/null -o none.ewc
exits 0 edgewise verify none.ewc --no-pairs
exits 0 edgewise bake none.ewc -o keep.ewc
cmp keep.ewc before.ewc

# The model of an input that fails stays in the cache, with or without the state.
for forget in : 'rm .edgewise-state'; do
    triangle a.ldr 5
    : >b.ldr
    $forget
    exits 1 edgewise bake a.ldr b.ldr c.ldr -o keep.ewc
    said 'kept 1 earlier model, since an input failed: b.ldr'
    equal "$(areas keep.ewc)" 'a.ldr:5 b.ldr:2 c.ldr:3'
done
exits 1 edgewise bake a.ldr b.ldr -o keep.ewc --crease-angle 40
equal "$(areas keep.ewc)" 'a.ldr:5 b.ldr:2'

# A mistyped input could have been any of them. One that is left out on purpose goes.
triangle b.ldr 7
exits 1 edgewise bake c.ldr b.lrd modles/ -o keep.ewc
said 'kept 2 earlier models'
equal "$(areas keep.ewc)" 'a.ldr:5 b.ldr:2 c.ldr:3'
exits 1 edgewise bake absent/b.ldr b.ldr -o keep.ewc
equal "$(areas keep.ewc)" 'a.ldr:5 b.ldr:7 c.ldr:3'
exits 0 edgewise bake b.ldr c.ldr -o keep.ewc
equal "$(areas keep.ewc)" 'b.ldr:7 c.ldr:3'
triangle $'caf\xE9.ldr' 4
edgewise bake $'caf\xE9.ldr' c.ldr -o latin.ewc
: >$'caf\xE9.ldr'
exits 1 edgewise bake $'caf\xE9.ldr' c.ldr -o latin.ewc
equal "$(areas latin.ewc)" 'c.ldr:3 café.ldr:4'

# A namesake that comes changes a model's name, and the model must not get lost on the way.
mkdir -p tree/{a,b}
triangle tree/a/m.ldr 1
triangle tree/z.ldr 2
edgewise bake -r tree -o tree.ewc
triangle tree/b/m.ldr 3
: >tree/a/m.ldr
exits 1 edgewise bake -r tree -o tree.ewc
said 'it would lose its m.ldr'
equal "$(areas tree.ewc)" 'm.ldr:1 z.ldr:2'

# steps N: a model of so many steps.
steps() { for ((n = 1; n <= $1; n++)); do printf '3 16 0 0 %s 9 0 0 0 9 0\n0 STEP\n' $n; done; }

# A source with nothing to draw fails in every command that writes, and its pictures stay.
steps 3 >m.ldr
edgewise render m.ldr --steps --size 8 --out-dir out --gallery
cp -r out earlier
for text in '' '0 Only a title\n' '1 4 0 0 0 1 0 0 0 1 0 0 0 1 absent.dat\n' '3 4 0 0 0 1 0 0 2 0 0\n'; do
    printf '%b' "$text" >m.ldr
    exits 1 edgewise render m.ldr --steps --size 8 --out-dir out --gallery
    said 'm.ldr: error: there is nothing to draw'
    diff -r earlier out
done
for command in 'bake -o x.ewc' 'render -o x.png' 'draw -o x.svg' 'export -o x.glb' \
    'dice --warp scale:by=2 -o x.ewc'; do
    # shellcheck disable=SC2086
    exits 1 edgewise $command "$srcdir/tests/faults/points.ply" -q
    said 'it holds only points'
done
echo '2 24 0 0 0 1 1 1' >line.ldr
exits 1 edgewise export line.ldr -o x.stl
said 'has only lines'
[[ ! $(compgen -G 'x.*') ]]

# A library's placeholder is no failure, from a cache either; a part that was emptied is.
mkdir -p lib/parts lib/p
printf '0 Empty\n0 !LDRAW_ORG Primitive\n' >lib/p/empty.dat
{ printf '0 ~Obsolete file\n0 !LDRAW_ORG Part\n' && place empty.dat; } >lib/parts/gone.dat
exits 0 edgewise bake -L lib gone -o gone.ewc
exits 0 edgewise render gone.ewc --size 8 -o gone.png
said 'warning: there is nothing to draw'
: >lib/parts/gone.dat
exits 1 edgewise bake -L lib gone -o gone.ewc

# A half-saved source is incomplete, and the pictures of its later steps stay.
for cut in 'head -c 343' 'dd bs=4096 conv=sync status=none'; do
    rm -r out && cp -r earlier out
    { printf '0 %0300d\n' 0 && steps 2; } | $cut >m.ldr
    exits 3 edgewise render m.ldr --steps --size 8 --out-dir out
    said out/m-003.png
    cmp out/m-003.png earlier/m-003.png
done
points='v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n'
facet='facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n'
while read -r name text; do
    printf '%b' "$text" >"$name"
    exits 3 edgewise info "$name"
    said 'cut short'
done <<END
cut.obj ${points}f 1 2
cut.obj ${points}v 1
cut.stl solid\n${facet}facet nor
END

for format in stl ply; do
    edgewise export brick-2x4 -o "zeros.$format"
    size=$(wc -c <"zeros.$format")
    truncate -s $((size - 1000)) "zeros.$format"
    truncate -s "$size" "zeros.$format"
    exits 3 edgewise info "zeros.$format"
    said 'ends in zeros'
done

# A report, a depfile, a gallery and an MTL replace only their own kind, and no other output.
edgewise export a.ldr -o t.obj
echo '<h1>Mine</h1>' >index.html
echo 'newmtl mine' >mine.mtl
cp "$srcdir/samples/meshes/ribbon.mesh.json" .
cp ribbon.mesh.json ribbon.json
cksum t.obj index.html mine.mtl ribbon*.json keep.ewc >sums
while read -r arguments; do
    # shellcheck disable=SC2086
    exits 1 edgewise $arguments
    said 'will not overwrite'
done <<'END'
info --report t.obj a.ldr
info --report ribbon.mesh.json a.ldr
info --report ribbon.json a.ldr
bake --depfile keep.ewc a.ldr -o y.ewc
render a.ldr --out-dir . --gallery
export a.ldr -o mine.obj
END
cksum t.obj index.html mine.mtl ribbon*.json keep.ewc | cmp - sums
while read -r arguments; do
    # shellcheck disable=SC2086
    exits 1 edgewise $arguments
    said 'is wanted for'
done <<'END'
render a.ldr -o y.png --report ./y.png
bake a.ldr b.ldr -o y.ewc --depfile y.ewc
bake a.ldr -o y.ewc --report y.txt --depfile y.txt
render a.ldr --out-dir z --report z/a.png
render a.ldr --out-dir z --report z/index.html --gallery
render a.ldr --out-dir z --report z/.edgewise-state
END
for _ in 1 2; do
    edgewise export a.ldr -o again.obj --report told --depfile rules
    rm again.obj
    edgewise render a.ldr --size 8 --out-dir page --gallery
    edgewise draw a.ldr --turntable 360 --out-dir frames --depfile frames.mk
    edgewise bake - --stdin-name piped.ldr -o piped.ewc --depfile piped.mk <a.ldr
done
edgewise render --files-from /dev/null --out-dir page --gallery
grep -q a.png page/index.html

# In an output folder among the inputs, a file may be the user's model.
mkdir -p work/stl
triangle work/part.ldr
edgewise export c.ldr -o work/stl/part.stl
cp work/stl/part.stl mine.stl
for _ in 1 2; do
    exits 1 edgewise export -r work --format stl --out-dir work/stl
    said 'will not overwrite work/stl/part.stl'
    cmp mine.stl work/stl/part.stl
done
rm work/stl/part.stl
for area in 2 3; do
    triangle work/part.ldr $area
    exits 0 edgewise export -r work --format stl --out-dir work/stl
done

# One of two namesakes can be done again alone.
mkdir twins
triangle twins/a.ldr
edgewise export c.ldr -o twins/a.stl
for inputs in twins twins/a.stl twins/a.ldr 'twins --select a.ldr'; do
    # shellcheck disable=SC2086
    edgewise draw $inputs --out-dir both --force
    equal "$(listing both)" '.edgewise-state a.ldr.svg a.stl.svg'
done
rm twins/a.stl
edgewise draw twins --out-dir both
equal "$(listing both)" '.edgewise-state a.stl.svg a.svg'

# Stale numbered pictures go if they are as we wrote them, whatever the options were.
for where in '-o series/m.png' '--out-dir series'; do
    read -ra to <<<"$where"
    rm -rf series && mkdir series
    steps 5 >m.ldr
    edgewise render m.ldr --steps --size 8 "${to[@]}"
    echo retouched >>series/m-004.png
    echo mine | tee series/m-017.png series/m-old.png >/dev/null
    steps 2 >m.ldr
    exits 0 edgewise render m.ldr --steps --size 16 "${to[@]}"
    said 'left 2 numbered files that this run did not write: series/m-004.png, series/m-017.png'
    equal "$(listing series)" '.edgewise-state m-001.png m-002.png m-004.png m-017.png m-old.png'
done
edgewise render m.ldr --size 100,101 --out-dir sizes
edgewise render m.ldr --steps --size 8 --out-dir sizes
equal "$(listing sizes)" '.edgewise-state m-001.png m-002.png m-100.png m-101.png'
for count in 3 2; do
    steps $count >m.ldr
    edgewise render m.ldr --steps --size $count --out-dir folders --name '{step}/{name}'
done
equal "$(listing folders)" '.edgewise-state 001/m.png 002/m.png'
exits 2 edgewise draw m.ldr --out-dir folders --name '{name}/{dir}'
mkdir views
edgewise draw m.ldr --turntable 3 --view front,top -o views/v.svg
edgewise draw m.ldr --turntable 1 --view front,left -o views/v.svg
equal "$(listing views)" \
    '.edgewise-state v-front-000.svg v-left-000.svg v-top-000.svg v-top-001.svg v-top-002.svg'

# Writing over a cache or a zip that is in use fails its inputs, and the run ends in good order.
# The pipe holds the run up after it has opened the first input.
edgewise bake "$LDRAWDIR/parts" -o parts.ewc
(cd "$LDRAWDIR/.." && zip -qr "$scratch/parts.zip" ldraw)
mkfifo held.ldr
for archive in parts.ewc parts.zip; do
    (exec 3>held.ldr && cp keep.ewc $archive && cat a.ldr >&3) &
    exits 1 edgewise info $archive held.ldr --report report.jsonl
    wait $!
    said 'was changed while it was in use'
    said ' failed'
    equal "$(jq -r 'select(.name == "held.ldr").status' report.jsonl)" ok
done

# More caches than there are descriptors.
mkdir many
for n in {1..150}; do cp before.ewc "many/$n.ewc"; done
equal "$(ulimit -n 100 && edgewise info --json many | wc -l)" 450
