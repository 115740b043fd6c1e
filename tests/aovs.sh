#!/bin/bash
# --aov: its files, and how they come and go.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

rover=$srcdir/samples/models/rover.mpd
all=(--aov 'depth,normal,id')

# A sphere far from the origin and off the camera's axis gives back its own points and normals.
awk 'BEGIN { n = 96; pi = atan2(0, -1)
    for (i = 0; i <= n / 2; i++) for (j = 0; j < n; j++) {
        a = 2 * pi * i / n; b = 2 * pi * j / n
        printf "v %.6f %.6f %.6f\n", 500000 + 3 * sin(a) * cos(b), 20 + 3 * cos(a),
            -4000000 + 3 * sin(a) * sin(b) }
    for (i = 0; i < n / 2; i++) for (j = 0; j < n; j++) {
        k = i * n + 1; print "f", k + j, k + (j + 1) % n, k + n + (j + 1) % n, k + n + j } }' >ball.obj
for projection in '--fov=50' --ortho; do
    edgewise render ball.obj --eye 500009,26,-4000008 --target 500001,21,-4000000 --size 70x50 \
        $projection "${all[@]}" -o ball.png
    python3 "$srcdir/tests/aov_check.py" ball 500000 20 -4000000 3
done
equal "$(identify -format '%m %wx%h' ball.depth.pfm)" 'PFM 70x50'

# The picture is as it would be alone, its key is a camera, and threads change nothing.
mkdir one many
edgewise render "$rover" --size 600x400 "${all[@]}" -j1 -o one/a.png
edgewise render "$rover" --camera one/a.json "${all[@]}" -j5 -o many/a.png
diff -r one many
equal "$(listing one)" 'a.depth.pfm a.id.png a.json a.normal.png a.png'
edgewise render "$rover" --size 600x400 -o alone.png
cmp alone.png one/a.png

# The key has every placed part, and counts its pixels as ImageMagick does.
equal "$(jq '.parts | length' one/a.json)" "$(edgewise info --json "$rover" | jq '[.parts[].count] | add')"
equal "$(convert one/a.id.png -alpha off -format %c histogram:info: |
    sed -E 's/ *([0-9]+): \( *([0-9]+), *([0-9]+), *([0-9]+).*/\1 \2 \3 \4/' |
    awk '$2 + $3 + $4 { print 65536 * $2 + 256 * $3 + $4, $1 }' | sort -n)" \
    "$(jq -r '.parts[] | select(.pixels > 0) | "\(.id) \(.pixels)"' one/a.json)"

# A part keeps its number from step to step.
edgewise render "$rover" --steps --size 64 --aov id --out-dir steps
parts() { jq -c '.parts[] | del(.pixels)' "$@"; }
equal "$(parts steps/rover-002.json)" "$(parts one/a.json | jq -c 'select(.step <= 2)')"
equal "$(parts steps/*.json | sort -u)" "$(parts one/a.json | sort)"

# The left half of the front square is cut out or wholly clear, so the back square shows there.
convert -size 8x8 xc:none -fill red -draw 'rectangle 4,0 7,7' PNG32:leaf.png
python3 - <<'END'
import base64, json, struct
data = struct.pack("<18f12f", -1,-1,0, 1,-1,0, 1,1,0, -1,-1,0, 1,1,0, -1,1,0, 0,1, 1,1, 1,0, 0,1, 1,0, 0,0)
for mode in "MASK", "BLEND", "OPAQUE":
    json.dump({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"name": "leaf", "mesh": 0}, {"name": "wall", "mesh": 1, "translation": [0, 0, -1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]},
                   {"primitives": [{"attributes": {"POSITION": 0}}]}],
        "materials": [{"alphaMode": mode, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}], "images": [{"uri": "leaf.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"},
                      {"bufferView": 0, "byteOffset": 72, "componentType": 5126, "count": 6, "type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data),
                     "uri": "data:application/octet-stream;base64," + base64.b64encode(data).decode()}],
    }, open(mode + ".gltf", "w"))
END
if edgewise info MASK.gltf >/dev/null 2>&1; then
    edgewise render ./*.gltf --view front --ortho --size 64 --aov id --out-dir cut
    equal "$(convert cut/{MASK,BLEND,OPAQUE}.id.png -format '%[fx:255*p{16,32}.b]%[fx:255*p{48,32}.b] ' info:)" \
        '21 21 11 '
fi

# All of the files appear, or none; and none replaces an input or a file of the user's.
exits 2 edgewise render ball.obj --aov colour -o a.png && said 'any of depth, normal and id'
exits 2 edgewise render ball.obj --aov depth -o - && said 'must name a file'
mkdir kept kept/b.depth.pfm
echo '{"mine": 1}' >kept/a.json
cp leaf.png kept/c.normal.png
for name in a b c; do
    exits 1 edgewise render ball.obj "${all[@]}" -o kept/$name.png
    said "kept/$name."
done
equal "$(listing kept)" 'a.json c.normal.png'
exits 1 edgewise render ball.obj "${all[@]}" --out-dir kept --name b
said "kept/b.depth.pfm, which Edgewise did not write"
exits 1 edgewise render "$rover" --camera one/a.json --aov depth -o one/a.png
said 'one/a.json, which is an input'
diff -r one many
(ulimit -f 64 && exits 1 edgewise render ball.obj --size 200 "${all[@]}" -o kept/d.png)
equal "$(listing kept)" 'a.json c.normal.png'

# A key does not vouch for a user's normal map, but an AOV that its key left out is still known.
edgewise render ball.obj --size 32 --aov depth,id -o kept/c.png
exits 1 edgewise render ball.obj --size 32 --aov normal -o kept/c.png
said 'kept/c.normal.png, which Edgewise did not write'
cmp leaf.png kept/c.normal.png
edgewise render ball.obj --size 32 --aov depth -o kept/c.png
edgewise render ball.obj --size 32 --aov id -o kept/c.png

# Incremental runs, reports and depfiles know of them. A gallery shows only the pictures.
again() { edgewise render ball.obj --size 32 --out-dir out --report report.json "$@"; }
again --aov depth,id --depfile out.d --gallery
equal "$(jq -r '.outputs | join(" ")' report.json)" \
    'out/ball.png out/ball.depth.pfm out/ball.id.png out/ball.json'
equal "$(head -n 1 out.d | cut -d: -f1)" "$(jq -r '.outputs | join(" ")' report.json)"
equal "$(grep -o '"ball[.a-z]*png"' out/index.html)" '"ball.png"'
rm out/index.html
cp -r out first
again --aov depth,id
equal "$(jq .unchanged report.json)" true
echo damaged >out/ball.json
rm out/ball.depth.pfm
again --aov depth,id
diff -r first out

# They go when their key is replaced, or their picture changes or goes.
again
equal "$(listing out)" "$(listing first)"
again --aov normal
equal "$(listing out)" '.edgewise-state ball.json ball.normal.png ball.png'
again --color red
equal "$(listing out)" '.edgewise-state ball.png'
mkdir turns
edgewise render ball.obj --size 32 --turntable 3 --aov depth -o turns/a.png
edgewise render ball.obj --size 32 --turntable 1 --aov depth -o turns/a.png
equal "$(listing turns)" '.edgewise-state a-000.depth.pfm a-000.json a-000.png'
