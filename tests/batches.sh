#!/bin/bash
# Many inputs in one run: order, names, shards, messages and reports.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

parts=$LDRAWDIR/parts
triangle a.ldr 1
triangle b.ldr 2
triangle 'c d.ldr' 3
place loop.ldr >self
mv self loop.ldr
{ place nowhere.dat && place a.ldr; } >gap.ldr

# Results come in the order of the inputs, however many workers there are.
equal "$(names_in -j 3 b.ldr 'c d.ldr' a.ldr)" 'b.ldr c d.ldr a.ldr'
edgewise info --json -j 1 "$parts" >one.json
edgewise info --json -j 7 "$parts" | cmp - one.json
edgewise bake -j 1 "$parts" -o one.ewc
edgewise bake -j 7 "$parts" -o - | cmp - one.ewc
find "$parts" -maxdepth 1 -name '*.dat' -print0 | sort -zr |
    edgewise bake --files-from - -0 -o reversed.ewc
cmp reversed.ewc one.ewc
edgewise info --json one.ewc | cmp - one.json
exits 0 edgewise verify one.ewc --no-pairs
said_nothing

# Lists, as people save them.
printf '\xEF\xBB\xBFb.ldr\r\n\r\nc d.ldr\r\na.ldr' >list
equal "$(names_in --files-from list)" 'b.ldr c d.ldr a.ldr'
printf 'a.ldr\0b.ldr\0' >list
exits 1 edgewise info --files-from list
said 'give -0'
exits 1 edgewise info --files-from no-list
said 'no-list'
exits 0 edgewise render --files-from /dev/null --out-dir nothing
said_nothing
exits 1 edgewise info nothing
said 'nothing: error: has no model files'
exits 1 edgewise info one.ewc --select 'zebra*'
said 'zebra*'

# Exit status, and one bad input among good ones.
exits 3 edgewise bake a.ldr gap.ldr -o gap.ewc
said 'gap.ldr:1: warning: '
exits 0 edgewise info gap.ewc --allow-incomplete -q
said_nothing
exits 1 edgewise bake gap.ldr absent.ldr loop.ldr b.ldr --allow-incomplete -o some.ewc --report report
said 'absent.ldr: error: '
said '4 inputs'
said '2 done, 2 failed; 1 incomplete'
equal "$(names_in some.ewc -q --allow-incomplete)" 'b.ldr gap.ldr'
equal "$(jq -c '[.name, .status, .outputs, (.messages | length)]' report | paste -sd ' ')" \
    '["absent.ldr","failed",[],1] ["b.ldr","ok",["some.ewc"],0] ["gap.ldr","incomplete",["some.ewc"],1] ["loop.ldr","failed",[],1]'
cp some.ewc before.ewc
exits 1 edgewise bake loop.ldr absent.ldr -o some.ewc -q
said 'loop.ldr'
cmp some.ewc before.ewc

# A message names the input by its path, or says which input it is for.
mkdir nested
cp gap.ldr a.ldr nested
place gap.ldr >nested/top.ldr
exits 3 edgewise info nested/gap.ldr nested/top.ldr
equal "$(<stderr)" "nested/gap.ldr:1: warning: cannot find nowhere.dat
gap.ldr:1: warning: cannot find nowhere.dat (for nested/top.ldr)"

# Faults in library files take one line, unless -v is given.
mkdir -p bent/parts
for name in x y; do
    printf '0 Bow tie\n4 16 0 0 0 1 1 0 1 0 0 0 1 0\n7 what\n' >bent/parts/$name.dat
    place $name.dat >uses-$name.ldr
done
edgewise info -L bent uses-x.ldr uses-y.ldr >/dev/null 2>stderr || :
equal "$(grep -c 'in library files; -v lists them' stderr) $(wc -l <stderr)" '1 1'
edgewise info -L bent uses-x.ldr uses-y.ldr -v >/dev/null 2>stderr || :
said 'y.dat:3: warning: '

# Progress and a summary on a terminal or when asked for; silence in a pipe.
exits 0 edgewise bake a.ldr b.ldr --out-dir caches --progress
said '2 inputs'
exits 0 edgewise bake a.ldr b.ldr --out-dir caches
said_nothing
equal "$(listing caches)" '.edgewise-state a.ewc b.ewc'

# Shards are even, need no agreement on order, and merge to the same bytes.
for shard in 0 1 2; do
    edgewise bake "$parts" --shard $shard/3 -o shard$shard.ewc
    edgewise bake "$parts" --shard $shard/3 --out-dir sharded &
    edgewise info --json shard$shard.ewc | wc -l >>counts
done
wait
(($(sort -n counts | tail -n 1) - $(sort -n counts | head -n 1) <= 1))
edgewise bake shard2.ewc shard0.ewc shard1.ewc -o merged.ewc
cmp merged.ewc one.ewc
edgewise bake "$parts" --out-dir whole
diff -r whole sharded
equal "$(names_in b.ldr a.ldr --shard 1/2)" b.ldr
edgewise bake a.ldr b.ldr --shard 4/5 -o empty.ewc
edgewise bake empty.ewc one.ewc -o merged.ewc
cmp merged.ewc one.ewc

# Name templates.
edgewise render a.ldr b.ldr --size 8,16 --color 4,1 --out-dir named --name '{size}/{color}/{name}'
equal "$(listing named)" \
    '.edgewise-state 16/1/a.png 16/1/b.png 16/4/a.png 16/4/b.png 8/1/a.png 8/1/b.png 8/4/a.png 8/4/b.png'
edgewise render a.ldr --size 8 --color 4 -o single.png
cmp single.png named/8/4/a.png
mkdir turns
edgewise render a.ldr --size 8 --turntable 2 --view front,top -o turns/t.png
equal "$(listing turns)" '.edgewise-state t-front-000.png t-front-001.png t-top-000.png t-top-001.png'
edgewise export a.ldr --out-dir typed --name 'model-{name}.stl'
equal "$(listing typed)" '.edgewise-state model-a.stl'
exits 1 edgewise render a.ldr --size 8,16 --out-dir lacking --name '{name}'
said 'needs {size}'
exits 1 edgewise render a.ldr --size 8,16 -o -
[[ ! -s stdout ]]
mkfifo pipe.png
exits 1 edgewise render a.ldr --size 8,16 -o pipe.png
said 'takes one file'

# More outputs of one input than there are descriptors.
(ulimit -n 256 && edgewise render a.ldr --size 4 --turntable 300 --out-dir many)
equal "$(find many -type f | wc -l)" 301

# Two inputs never share a name.
mkdir other
triangle other/a.ldr 9
exits 1 edgewise bake a.ldr other/a.ldr b.ldr --out-dir clash
said "other/a.ldr: error: would get the same name, 'clash/a.ewc', as a.ldr"
equal "$(names_in clash/a.ewc clash/b.ewc)" 'a.ldr b.ldr'
exits 1 edgewise bake a.ldr other/a.ldr -o clash.ewc
said 'same name'
exits 0 edgewise bake a.ldr a.ldr -o twice.ewc
triangle a1.ldr
exits 1 edgewise render a.ldr a1.ldr --size 6,16 --out-dir run-on --name '{name}{size}' -j 1
said 'a1.ldr: error: would write run-on/a16.png, as a.ldr does'
equal "$(listing run-on)" '.edgewise-state a16.png a6.png'

# A glob that matches nothing fails as a missing file would.
exits 1 edgewise info a.ldr a1.ldr --select a.ldr --select 'typo*'
said 'typo*: error: no model matches'

# No output overwrites another input's texture.
mkdir printed
triangle printed/logo.ldr
convert -size 2x2 xc:red printed/logo.png
{ echo '0 !TEXMAP NEXT PLANAR 0 0 0 1 0 0 0 1 0 logo.png' && echo '3 16 0 0 0 1 0 0 0 1 0'; } >printed/sign.ldr
exits 1 edgewise render printed --size 16 --out-dir printed
said 'will not overwrite printed/logo.png'
equal "$(identify -format %w printed/logo.png)" 2

# No output overwrites an input, by whatever name.
cp one.ewc kept.ewc
ln -s kept.ewc link.ewc
for arguments in '-o kept.ewc' '-o ./link.ewc' '-o new.ewc --report kept.ewc' \
    '-o new.ewc --depfile kept.ewc'; do
    # shellcheck disable=SC2086
    exits 1 edgewise bake kept.ewc a.ldr $arguments
    said 'is an input'
done
exits 1 edgewise bake -L kept.ewc a.ldr -o kept.ewc
said 'is an input'
cmp kept.ewc one.ewc
place b.ldr >uses-b.ldr
for arguments in 'render --format png' 'bake --format ewc' 'bake a.ldr --format ewc'; do
    # shellcheck disable=SC2086
    exits 1 edgewise $arguments uses-b.ldr -o b.ldr
    said 'is an input'
done
grep -q 'A triangle' b.ldr
edgewise export a.ldr -o mesh.stl
exits 1 edgewise export mesh.stl --format stl --out-dir .
said 'is an input'

# -o follows a link and writes to a device; --out-dir replaces a link.
edgewise bake a.ldr -o link.ewc
equal "$(names_in kept.ewc)" a.ldr
edgewise bake a.ldr -o /dev/stdout | cmp - kept.ewc
mkdir linked
ln -s ../kept.ewc linked/b.ewc
edgewise bake b.ldr --out-dir linked
equal "$(names_in kept.ewc linked/b.ewc)" 'a.ldr b.ldr'

# Odd names stay text, and inside the folder.
mkdir odd
triangle odd/$'red\e[31m\n.ldr'
triangle odd/$'caf\xE9.ldr'
triangle odd/'..\..\up.ldr'
exits 0 edgewise bake odd/* odd/..?*.ldr --out-dir tame --report report
equal "$(jq -r '.outputs[0] | test("^tame/[^./][^/]*ewc$")' report | paste -sd ' ')" 'true true true'
exits 1 edgewise info odd/* $'\e[2Jabsent'
said '\x1B[2Jabsent'
if grep -q $'\e' stdout stderr; then fail 'an escape reached the terminal'; fi

# Every damaged cache is named, whatever is selected.
for name in bad1 bad2; do
    cp one.ewc $name.ewc
    printf 'damage' | dd of=$name.ewc bs=1 seek=$(($(wc -c <one.ewc) / 2)) conv=notrunc status=none
done
exits 1 edgewise verify --no-pairs bad1.ewc bad2.ewc --select 'antenna*'
said bad1.ewc
said bad2.ewc

# One model is read on threads, with the same result and messages: missing, faulty and broken files too.
mkdir -p wide/parts/s
for n in {1..40}; do
    { echo '0 !LDRAW_ORG Part' && place "s/$n.dat" && place "s/$((n % 7 + 1)).dat" 4; } >"wide/parts/$n.dat"
    for k in {1..60}; do echo "3 $((n % 9 ? 16 : 7777)) $k 0 0 $k $n 0 0 0 $k"; done >"wide/parts/s/$n.dat"
    place "$n.dat"
done >wide.ldr
rm wide/parts/s/20.dat
for jobs in 1 6; do
    exits 3 edgewise bake -L wide wide.ldr -j $jobs -v -o wide-$jobs.ewc
    mv stderr wide-$jobs.log
done
cmp wide-1.ewc wide-6.ewc
cmp wide-1.log wide-6.log
equal "$(grep -c 'colour 7777' wide-6.log)" 4
printf '\0\0' >wide/parts/s/30.dat
exits 1 edgewise bake -L wide wide.ldr -j 6 -o wide-6.ewc
said 'wide/parts/s/30.dat: error: is not LDraw text'
