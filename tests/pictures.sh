#!/bin/bash
# Formats, crops, animations and captions, as PIL reads them.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

for python in python3 /usr/bin/python3 ''; do
    [[ $python ]] || skip 'PIL is not installed'
    ! "$python" -c 'import PIL.WebPImagePlugin' 2>/dev/null || break
done
look() { "$python" "$srcdir/tests/picture_check.py" "$@"; }
at_most() { (($1 <= $2)) || fail "$1 is over $2"; }
brick() { edgewise render brick-2x4 --color 4 --size 96x80 "$@"; }
tower() { edgewise render tower.ldr --size 64 "$@"; }
refused() { exits 2 "${@:2}" && said "$1"; }
printf '%s\n' '0 Tower' '1 1 0 0 0 1 0 0 0 1 0 0 0 1 brick-1x1.dat' '0 STEP' \
    '1 4 0 -24 0 1 0 0 0 1 0 0 0 1 brick-2x4.dat' '0 ROTSTEP 0 70 0 REL' \
    '1 14 0 -48 0 1 0 0 0 1 0 0 0 1 brick-1x1.dat' '0 ROTSTEP END' \
    '1 2 0 -72 0 1 0 0 0 1 0 0 0 1 brick-1x1.dat' >tower.ldr

# ---- Formats ----

brick -o a.png
exits 0 brick -o a.WebP
said_nothing
equal "$(look kind a.WebP)" 'WEBP 96x80 (0, 0, 0, 0)'
at_most "$(look error a.WebP a.png)" 16
at_most $((2 * $(wc -c <a.WebP))) "$(wc -c <a.png)"
brick --lossless -o exact.webp
equal "$(look error exact.webp a.png)" 0
brick --quality 100 --format webp -o - | cmp - exact.webp
brick --quality 30 -o poor.webp
brick --quality 90 -o good.webp
grep -q 'VP8 ' poor.webp
at_most "$(wc -c <poor.webp)" $(($(wc -c <good.webp) - 100))
brick --effort 1 -o quick.png
cmp a.png quick.png
brick --effort 9 -o small.png
equal "$(look error small.png a.png)" 0
at_most "$(wc -c <small.png)" $(($(wc -c <a.png) * 9 / 10))
brick --format jpg -o a.JPEG
equal "$(look kind a.JPEG)" 'JPEG 96x80 (255, 255, 255, 255)'
brick --background black -o a.jpg
equal "$(look kind a.jpg)" 'JPEG 96x80 (0, 0, 0, 255)'

refused 'no transparency' brick --background transparent -o no.jpg
refused 'no transparency' brick --background '#FFFFFF80' -o no.jpg
refused 'not JPEG' brick --lossless -o no.jpg
refused 'a PNG is lossless' brick --quality 80 -o no.png
refused '--quality' brick --quality 80 --lossless -o no.webp
exits 1 edgewise render brick-2x4 --size 8,16384 -o no.webp
said "WebP's limit of 16383"
edgewise render brick-2x4 --size 16383x2 -o wide.webp
equal "$(look kind wide.webp)" 'WEBP 16383x2 (0, 0, 0, 0)'

# ---- Crops ----

for background in 00000000 336699FF 33669980 33669900; do
    brick --background "#$background" --hidden dotted --line-width 3 -o whole.png
    brick --background "#$background" --hidden dotted --line-width 3 --crop -o cut.png
    equal "$(look is_trim $background whole.png cut.png)" True
done
brick --crop --margin 7 -o cut.png
equal "$(look margins 00000000 cut.png)" '7 7 7 7'

brick --crop --margin 7 --look instructions -o cut.png
equal "$(look margins 00000000 cut.png)" '7 7 7 7'

brick --camera <(brick --margin 12 --save-camera - -o whole.png) --crop --margin 7 -o cut.png
equal "$(look margins 00000000 cut.png)" '7 7 7 7'
for camera in --scale=0.3 --scale=9 --eye=300,-300,-300; do
    edgewise render brick-2x4 "$camera" --crop --margin 7 -o cut.png
    equal "$(look margins 00000000 cut.png)" '7 7 7 7'
done

drawing=(draw brick-2x4 --size 64 --hidden dotted --turntable 2)
edgewise "${drawing[@]}" -o lines.png
edgewise "${drawing[@]}" --crop --lossless -o lines.webp
equal "$(look is_trim 00000000 lines-*.png lines-*.webp)" True
for width in 1 6; do
    edgewise draw brick-1x1 --sheet --size 400x300 --line-width $width --crop --margin 7 -o cut.png
    equal "$(look margins 00000000 cut.png)" '7 7 7 7'
done
refused 'not svg' edgewise "${drawing[@]}" --crop -o no.svg

for series in '--steps' '--turntable 3' '--steps --turntable 2 --look instructions' \
    '--steps --look studio'; do
    read -ra options <<<"$series"
    rm -rf whole cut
    tower "${options[@]}" --out-dir whole
    tower "${options[@]}" --crop --out-dir cut
    equal "$(look is_trim 00000000 whole/*.png cut/*.png)" True
done
tower --steps --crop --view front,top --out-dir steps
for step in 1 2 3 4; do
    tower --step $step --crop --view front,top -o one.png
    cmp one-front.png "steps/tower-front-00$step.png"
    cmp one-top.png "steps/tower-top-00$step.png"
done
booklet=(render "$srcdir/samples/models/lighthouse.mpd" --size 200 --look instructions --crop)
edgewise "${booklet[@]}" --steps -o page.png
edgewise "${booklet[@]}" --step 3 -o one.png
cmp one.png page-003.png
equal "$(look margins 00000000 steps/tower-top-*)" '0 0 0 0'

away=(--eye '0,0,-200' --target '0,0,-400')
exits 0 brick "${away[@]}" -o blank.png
said 'the camera sees nothing'
exits 0 brick "${away[@]}" --crop -o blank.webp
said 'the camera sees nothing'
equal "$(look kind blank.webp)" 'WEBP 1x1 (0, 0, 0, 0)'
refused 'does not go with --crop' brick --crop --aov depth -o no.png
refused 'does not go with --crop' brick --crop --save-camera no.jsonl -o no.png

# ---- Animations ----

mkdir films
brick --turntable 6 --crop --out-dir turns
brick --turntable 6 --crop --animate 30 --lossless -o films/exact.webp
equal "$(look error films/exact.webp turns/*.png)" 0
equal "$(look timing films/exact.webp)" 'loop 0 33 34 33 33 34 33'
brick --turntable 6 --crop --animate 30 -o films/usual.webp
at_most "$(look error films/usual.webp turns/*.png)" 16
brick --turntable 6 --crop --animate 30 --quality 80 -o films/lossy.webp
equal "$(look margins 00000000 films/lossy.webp)" '0 0 0 0'
tower --steps --crop --view front,top --animate 0.5 --lossless -o films/steps.webp
equal "$(look error films/steps-top.webp steps/tower-top-*)" 0
equal "$(look timing films/steps-front.webp)" 'loop 0 2000 2000 2000 2000'
equal "$(listing films)" 'exact.webp lossy.webp steps-front.webp steps-top.webp usual.webp'
if command -v webpinfo >/dev/null; then
    webpinfo -quiet -diag films/*.webp a.WebP
fi

brick --view front,top --save-camera views.jsonl -o view.png
sort views.jsonl views.jsonl >cameras.jsonl # each twice, so that some frames change nothing
edgewise render brick-2x4 --camera cameras.jsonl --color 1,4 --background white --out-dir shots
edgewise render brick-2x4 --camera cameras.jsonl --color 1,4 --background white --animate 10 \
    --lossless -o shots.webp
equal "$(look error shots-4.webp shots/brick-2x4-4-*.png)" 0
tower --save-camera - -o view.png >>cameras.jsonl
exits 1 edgewise render brick-2x4 --camera cameras.jsonl --animate 10 -o no.webp
said 'frames of one size'
refused 'makes a WebP' brick --turntable 4 --animate 10 -o no.png
refused 'nothing to join' brick --animate 10 -o no.webp
refused 'cannot number' brick --turntable 4 --animate 10 --out-dir no --name '{frame}.webp'
equal "$(echo no*)" 'no*'

# ---- Batches ----

captions() { grep -oP 'id="pictures"[^>]*>\K[^<]*' "$1/index.html" | jq -r '.[][4]' | paste -sd '|'; }
for _ in afresh skipped; do
    rm -f site/index.html
    edgewise render brick-1x1 --color '4,light bluish gray,#123456' --view front,10,-20 --size 8 \
        --aov id --out-dir site --gallery --report report.json
    equal "$(captions site | cut -d '|' -f 1,2,3,6)" \
        'Red (4) · front view|Red (4) · view 10,-20|Light Bluish Grey (71) · front view|#123456 · view 10,-20'
done
equal "$(jq .unchanged report.json)" true
edgewise render tower.ldr --submodels --steps --turntable 2 --size 8,9x7 --out-dir book --gallery
equal "$(captions book | cut -d '|' -f 4,16)" \
    '8 px · tower.ldr · step 2 of 4 · turned 180°|9x7 px · tower.ldr · step 4 of 4 · turned 180°'

for format in webp jpg; do
    tower --turntable 3 --format $format --out-dir $format --gallery
    grep -q "tower-002.$format" $format/index.html
    rm $format/index.html
    tower --turntable 2 --format $format --out-dir $format --depfile $format.d
    equal "$(listing $format)" ".edgewise-state tower-000.$format tower-001.$format"
    grep -q "^$format/tower-000.$format" $format.d
    tower --turntable 2 --format $format --out-dir $format --report report.json
    equal "$(jq .unchanged report.json)" true
    tower --turntable 2 --format $format --out-dir $format --quality 50 --report report.json
    equal "$(jq .unchanged report.json)" false
done

# A model's texture is an input.
printf '%s\n' 'mtllib a.mtl' 'usemtl m' 'v 0 0 0' 'v 1 0 0' 'v 0 1 0' 'vt 0 0' 'f 1/1 2/1 3/1' >a.obj
printf '%s\n' 'newmtl m' 'map_Kd a.jpg' >a.mtl
exits 1 edgewise render a.obj --format jpg --out-dir .
said 'which is an input'
