#!/bin/bash
# --save-camera and --camera.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

rover=$srcdir/samples/models/rover.mpd
far=$srcdir/tests/faults/far-from-origin.obj

# square FILE X Y Z SIDE: a square that faces +Z, with its lower left corner there.
square() {
    awk -v x="$2" -v y="$3" -v z="$4" -v s="$5" 'BEGIN { f = "v %.3f %.3f %.3f\n"
        printf f f f f "f 1 2 3 4\n", x, y, z, x + s, y, z, x + s, y + s, z, x, y + s, z }' >"$1"
}

# covered PICTURE: the box round what is drawn, as WxH+X+Y.
covered() { convert "$1" -alpha extract -threshold 50% -format %@ info:; }

# A saved camera gives the same file again, and is saved again as it was.
while read -ra options; do
    for model in "$rover" "$far"; do
        edgewise render "$model" --size 90x70 "${options[@]}" --save-camera a.jsonl -o a.png -q
        edgewise render "$model" --camera a.jsonl --save-camera b.jsonl -o b.png -q
        cmp a.png b.png
        cmp a.jsonl b.jsonl
    done
done <<'END'
--view 20,-30
--ortho --view top
--fov 120
--scale 0.3
--eye 10,-30,5 --target 0,-20,100
--eye 300,-200,-300 --near 450 --far 520
--eye 0,-20,1 --ortho
END
edgewise draw "$rover" --hidden dotted --save-camera a.jsonl -o a.svg
edgewise draw "$rover" --hidden dotted --camera - -o b.svg <a.jsonl
cmp a.svg b.svg
edgewise render "$rover" --step 2 --size 64 --save-camera a.jsonl -o a.png
edgewise render "$rover" --step 2 --camera a.jsonl -o b.png
cmp a.png b.png

# Every camera gets a picture, numbered as turns are; a shorter list leaves none over.
mkdir turns again
edgewise render "$rover" --turntable 3 --size 64 --save-camera turns.jsonl -o turns/a.png
edgewise render "$rover" --camera turns.jsonl -o again/a.png
diff -r -x '.edgewise-*' turns again
head -n 2 turns.jsonl | edgewise render "$rover" --camera - -o again/a.png
equal "$(listing again)" '.edgewise-state a-000.png a-001.png'
exits 1 edgewise render "$rover" --camera turns.jsonl -o - && said 'not one for each frame'

# A camera that was fitted to one version cuts nothing off another, nearer or further, and the two
# line up though their origins differ. The first spans 60 pixels at a depth of 1000.
square first.obj 5000000 7000000 0 10
edgewise render first.obj --eye 5000005,7000005,1000 --target 5000005,7000005,0 --scale 6 \
    --size 200 --no-lines --save-camera first.jsonl -o first.png
equal "$(covered first.png)" 60x60+70+70
square nearer.obj 5000005 7000005 950 0.5
square further.obj 4999005 6999005 -99000 1000
for name in nearer further; do
    edgewise render $name.obj --camera first.jsonl --no-lines -o $name.png
done
equal "$(covered nearer.png) $(covered further.png)" '60x60+100+40 60x60+40+100'
jq -c '.near = 100' first.jsonl | edgewise render nearer.obj --camera - -o cut.png
equal "$(convert cut.png -alpha extract -format '%[max]' info:)" 0
edgewise render first.obj --camera first.jsonl --size 400x600 --no-lines -o large.png
equal "$(covered large.png)" 120x120+140+240

# All the ways to write one camera. At 90 degrees and a depth of 50, a unit is a pixel.
square unit.obj 0 0 0 20
cat >ways.jsonl <<'END'
{"eye": [0, 0, 50], "fov": 90}
{"eye": [0, 0, 50], "target": [0, 0, 0], "up": [0, 3, 1], "scale": 1, "name": "b", "_id": 7}
{"eye": [0, 0, 50], "direction": [0, 0, -2], "focal": 50, "width": 100, "height": 100}
{"eye": [0, 0, 50], "ortho": true, "scale": 1, "near": null}
{"view_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -50], [0, 0, 0, 1]],
 "projection_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, -2], [0, 0, -1, 0]]}
[{"camera": {"eye": [0, 0, 50], "fov": 90}, "other": 1}]
{"eye": [0, 0, 50], "fov": 90, "up": [1, 0, 0]}
END
edgewise render unit.obj --camera ways.jsonl --size 100 --no-lines --out-dir ways
for n in 0 1 2 3 4 5; do equal "$(covered ways/unit-00$n.png)" 20x20+50+30; done
equal "$(covered ways/unit-006.png)" 20x20+30+30
{ printf '\xEF\xBB\xBF' && sed 's/$/ \r\n\r/' ways.jsonl; } >windows.jsonl
iconv -t UTF-16 ways.jsonl >utf16.jsonl
for name in windows utf16; do
    edgewise render unit.obj --camera $name.jsonl --size 100 --no-lines --out-dir $name
    diff -r -x '.edgewise-*' ways $name
done
edgewise render "$rover" --eye 300,-200,-300 --target 0,-20,0 --size 64 -o a.png
echo '{"eye": [300, -200, -300], "target": [0, -20, 0]}' >upright.jsonl
edgewise render "$rover" --camera upright.jsonl --size 64 -o b.png
cmp a.png b.png

# Faults name their line, and nothing is written.
while IFS='|' read -r line message; do
    printf '{"eye": [0, 0, 9]}\n\n%s\n' "$line" >bad.jsonl
    exits 1 edgewise render unit.obj --camera bad.jsonl --out-dir bad
    said bad.jsonl:3 && said "$message"
done <<END
{"eye": [0, 0, 9]|not valid JSON
{"eye": [0, 0, NaN]}|not valid JSON
[7]|must be a JSON object
{}|needs "eye" or "view_matrix"
{"eye": [0, 0, 9], "traget": [1, 2, 3]}|has no "traget"
{"eye": "0,0,9"}|three numbers
{"eye": [0, 0, 0]}|the same point
{"eye": [0, 0, 9], "up": [0, 0, 1]}|across the line of sight
{"eye": [0, 0, 9], "fov": 180}|from 0.01 to 179
{"eye": [0, 0, 9], "fov": 20, "focal": 5}|"focal" and "fov" disagree
{"eye": [0, 0, 9], "ortho": true}|needs "scale"
{"eye": [0, 0, 9], "width": 10}|go together
{"eye": [0, 0, 9], "width": 1e9, "height": 1}|whole number
{"eye": [0, 0, 9], "near": 5, "far": 4}|beyond the near one
{"view_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, -9, 1]]}|by columns
{"view_matrix": [[-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -9], [0, 0, 0, 1]]}|only rotate
$(jq -c '.eye[0] += 20' first.jsonl)|"eye" and "view_matrix" disagree
$(jq -c '.focal *= 2' first.jsonl)|"focal" and "projection_matrix" disagree
END
printf '\n[\n{"eye": [0, 0, 9]},\n{"eye": [0, 0, .5]}\n]\n' >bad.jsonl
exits 1 edgewise render unit.obj --camera bad.jsonl --out-dir bad
said 'bad.jsonl:2: error: is not valid JSON, as line 4 shows'
[[ ! -e bad ]] || fail 'it began to write'
exits 1 edgewise render unit.obj --camera /dev/null -o a.png && said 'has no camera'
exits 1 edgewise render unit.obj --camera absent -o a.png && said 'cannot open'
for option in '--view top' '--eye 1,2,3' --ortho '--fov 9' '--scale 1' '--near 1' '--turntable 2'; do
    # shellcheck disable=SC2086
    exits 2 edgewise render unit.obj --camera ways.jsonl $option -o a.png
    said 'does not go with --camera'
done
exits 2 edgewise draw unit.obj --sheet --camera ways.jsonl -o a.svg
exits 2 edgewise render - --camera - -o a.png
exits 2 edgewise render unit.obj --save-camera - -o -

# Neither file of cameras is overwritten by mistake, nor is a model.
exits 1 edgewise render unit.obj --camera ways.jsonl --save-camera ways.jsonl -o a.png
said 'which is an input'
exits 1 edgewise render unit.obj --save-camera first.obj -o a.png && said 'another kind of file'
exits 1 edgewise render unit.obj --save-camera new.png -o new.png && said 'wanted for the cameras'
cp first.jsonl kept.jsonl
exits 1 edgewise render absent.obj --save-camera kept.jsonl -o a.png
cmp first.jsonl kept.jsonl

# A batch saves the cameras of all its inputs, in order, unchanged ones too.
batch() { edgewise render unit.obj first.obj --out-dir batch --report - "$@" | jq -sc 'map(.unchanged)'; }
equal "$(batch --size 32,48 --save-camera all.jsonl)" '[false,false]'
equal "$(jq -r .name all.jsonl | paste -sd ' ')" 'unit-32.png unit-48.png first-32.png first-48.png'
equal "$(batch --size 32,48 --save-camera all-again.jsonl -j1)" '[true,true]'
cmp all.jsonl all-again.jsonl

# What a file of cameras holds counts in an incremental run, and its name does not.
equal "$(batch --camera first.jsonl)" '[false,false]'
equal "$(batch --camera kept.jsonl --depfile deps.d --save-camera used.jsonl)" '[true,true]'
rules=$(sed -z 's/ \\\n //g' deps.d | grep ': ' | paste -sd '|')
equal "$rules" "batch/unit.png: kept.jsonl unit.obj|batch/first.png: kept.jsonl first.obj|\
used.jsonl: kept.jsonl unit.obj first.obj"
cp upright.jsonl kept.jsonl
equal "$(batch --camera kept.jsonl)" '[false,false]'
