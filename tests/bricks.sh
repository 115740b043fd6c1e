#!/bin/bash
# --view auto, --studs, --seams and --ldconfig.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

rover=$srcdir/samples/models/rover.mpd

# picture ARGUMENT...: the checksum of a small picture.
picture() {
    edgewise render --size 48 --format png -o picture "$@"
    cksum <picture
}

differ() { [[ $1 != "$2" ]] || fail 'the pictures are the same'; }

# direction ARGUMENT...: in which each camera looks, in hundredths.
direction() {
    edgewise render --size 16 --save-camera - --out-dir views "$@" |
        jq -c '.direction | map(. * 100 | round + 0)' | paste -sd ' '
}

# ---- A !PREVIEW outlasts a cache, a warp and new studs.

{
    echo '0 !LDRAW_ORG Unofficial_Part'
    echo '0 !PREVIEW 16 0 0 0 -1 0 0 0 1 0 0 0 -1'
    place slope-2x2.dat
} >back.dat
edgewise bake back.dat -o back.ewc
equal "$(direction back.dat --view auto,default)" '[61,50,-61] [-61,50,61]'
equal "$(direction back.ewc --view auto --color 4,47)" '[61,50,-61] [61,50,-61]'
equal "$(direction back.ewc --view auto --studs logo --seams 1 --steps)" '[61,50,-61]'
equal "$(direction back.dat --view auto --warp twist:axis=y,rate=0.1)" '[61,50,-61]'
edgewise dice back.dat --warp twist:axis=y,rate=0.1 -o twisted.ewc
equal "$(direction twisted.ewc --view auto)" '[61,50,-61]'
equal "$(direction back.ewc --view auto --curves smooth --size 300)" '[61,50,-61] [61,50,-61]'
edgewise draw back.ewc --view auto --save-camera drawn.jsonl -o back.svg
equal "$(jq '.direction[2] < 0' drawn.jsonl)" true
edgewise render back.dat --view auto --size 48 --save-camera back.jsonl -o a.png
edgewise render back.dat --camera back.jsonl -o b.png
cmp a.png b.png
equal "$(direction "$rover" --view auto --submodels --steps)" "$(direction "$rover" --submodels --steps)"

# ---- Looks set defaults, which the options override in any order.

edgewise bake "$rover" -o rover.ewc
for look in catalog,plain,0 instructions,contrast,0 studio,logo,0.4; do
    IFS=, read -r look studs seams <<<"$look"
    usual=$(picture "$rover" --look "$look")
    equal "$(picture rover.ewc --studs "$studs" --seams "$seams" --look "$look")" "$usual"
    differ "$(picture rover.ewc --seams 1 --look "$look")" "$usual"
done
differ "$(picture "$rover" --studs plain --look instructions)" "$(picture "$rover" --look instructions)"
for old in "$srcdir"/tests/kept/format-{1,2}.ewc; do
    exits 0 edgewise render "$old" --view auto --studs logo --seams 1 --size 32 --allow-incomplete --out-dir old
done

# A stretched part from a baked library has no instances of studs left.
edgewise bake brick-1x2 -o parts.ewc
echo '1 4 0 0 0 1 0 0 0 1 0 0 0 1 brick-1x2.dat' >brick.ldr
equal "$(picture brick.ldr -L parts.ewc --crease-angle 31 --studs contrast --shading none --no-lines --curves authored)" \
    "$(picture brick.ldr --studs contrast --shading none --no-lines --curves authored)"

printf 'v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n' >mesh.obj
exits 0 edgewise render mesh.obj --look instructions --size 16 -o a.png
said_nothing
exits 0 edgewise render mesh.obj --studs logo --size 16 -o a.png
said 'is not LDraw, so --studs has no effect'
exits 2 edgewise render brick.ldr --seams 9 -o a.png

# ---- --ldconfig

# painted ARGUMENT...: the colours of an export's faces.
painted() {
    edgewise export "$@" -o painted.obj
    grep '^Kd' painted.mtl | head -1
}

green='0 !COLOUR Odd_Red CODE 4 VALUE #00FF00 EDGE #333333'
echo "$green" >green.ldr
echo '1 0x200FF00 0 0 0 1 0 0 0 1 0 0 0 1 brick-1x2.dat' >direct.ldr
wanted=$(painted direct.ldr)
printf '\xEF\xBB\xBF%s\r\n' "$green" >marked.ldr
printf '0 FILE LDConfig.ldr\n\t%s' "$green" | iconv -t UTF-16 >wide.txt
for file in green.ldr marked.ldr wide.txt; do
    equal "$(painted brick.ldr --ldconfig "$file")" "$wanted"
done
equal "$(painted brick-1x2 --color odd_red --ldconfig <(echo "$green"))" "$wanted"

# It wins over any library's, and the model's own !COLOUR wins over it.
mkdir -p library/parts
echo "${green/00FF00/0000FF}" >library/LDConfig.ldr
equal "$(painted brick.ldr -L library -L "$LDRAWDIR" --ldconfig green.ldr)" "$wanted"
cat green.ldr brick.ldr >own.ldr
equal "$(painted own.ldr --ldconfig library/LDConfig.ldr)" "$wanted"

exits 1 edgewise info brick.ldr --ldconfig absent.ldr
said 'absent.ldr'
exits 1 edgewise info brick.ldr --ldconfig library
exits 1 edgewise info brick.ldr --ldconfig direct.ldr
said 'direct.ldr: error: defines no colours'
printf '%s\n0 !COLOUR Blue CODE 1 VALUE blue\n' "$green" >typo.ldr
exits 0 edgewise info brick.ldr --ldconfig typo.ldr
said 'typo.ldr:2: warning'

cp green.ldr colours.ldr
edgewise render brick.ldr --size 16 --ldconfig colours.ldr --out-dir out --depfile rules
equal "$(grep -m1 -o colours.ldr rules)" colours.ldr
cp out/brick.png before.png
cp library/LDConfig.ldr colours.ldr
edgewise render brick.ldr --size 16 --ldconfig colours.ldr --out-dir out
differ "$(cksum <before.png)" "$(cksum <out/brick.png)"

# A cache serves unless a colour that is baked into it would change.
edgewise bake brick.ldr -o red.ewc
edgewise bake brick.ldr --ldconfig green.ldr -o green.ewc
edgewise bake own.ldr -o own.ewc
exits 1 edgewise info red.ewc --ldconfig green.ldr
said 'was baked with another colour 4 than that of green.ldr; use its source'
equal "$(painted green.ewc --ldconfig green.ldr)" "$wanted"
equal "$(painted own.ewc --ldconfig library/LDConfig.ldr)" "$wanted"
equal "$(painted parts.ewc --color 4 --ldconfig green.ldr)" "$wanted"
equal "$(painted brick.ldr -L parts.ewc --ldconfig green.ldr)" "$wanted"
place brick.ldr >outer.ldr
mkdir elsewhere
mv outer.ldr elsewhere
exits 1 edgewise info elsewhere/outer.ldr -L red.ewc --ldconfig green.ldr
said 'was baked with another colour 4'
