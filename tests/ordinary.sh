#!/bin/bash
# Folders, archives and files as people have them, and options that must not pass in silence.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

cases=$srcdir/tests/faults
fact() { edgewise info --json "${@:2}" | jq -c "$1" | paste -sd ' '; }
flat=(--shading none --aa 1 --no-lines --size 32 --view front)
middle() { edgewise render "$@" "${flat[@]}" -o - | convert - -depth 8 -format '%[hex:p{12,20}]' info:; }

# Zips.
mkdir zipped
triangle zipped/a.ldr
(cd zipped && zip -qfz ../forced.zip a.ldr && zip -q - a.ldr | cat >../streamed.zip)
equal "$(fact .triangles forced.zip streamed.zip)" '1 1'
exits 0 edgewise info "$cases/cp437.zip" --select m.ldr
said_nothing
# Windows writes names in the local code page, as it does the files that use them.
for name in $'\xD6\xD0\xCE\xC4' $'caf\xE9'; do
    rm -rf local local.zip && mkdir local
    printf 'mtllib %s.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' "$name" >local/m.obj
    echo 'newmtl a' >"local/$name.mtl"
    LC_ALL=C zip -qr local.zip local
    exits 0 edgewise info local.zip
done

# Outputs mirror folders, and keep an extension where they must.
mkdir -p in/a in/b/deep
for path in a/model b/model b/deep/model top; do
    triangle size.ldr ${#path}
    edgewise export size.ldr --keep-coordinates -o in/$path.stl
done
edgewise bake -r in --out-dir out
equal "$(listing out)" '.edgewise-state a/model.ewc b/deep/model.ewc b/model.ewc top.ewc'
triangle in/top.ldr
exits 0 edgewise bake -r in --out-dir out --report report
equal "$(listing out)" '.edgewise-state a/model.ewc b/deep/model.ewc b/model.ewc top.ldr.ewc top.stl.ewc'
equal "$(jq -s 'map(select(.unchanged)) | length' report)" 3
edgewise draw -r in --out-dir named --name '{source}/{dir}/{name}'
equal "$(listing named)" \
    '.edgewise-state ldr/top.svg stl/a/model.svg stl/b/deep/model.svg stl/b/model.svg stl/top.svg'
edgewise draw -r in/b/deep in/top.stl --out-dir flat --name '{name}'
equal "$(listing flat)" '.edgewise-state model.svg top.svg'
exits 2 edgewise draw -r in --out-dir named --name '.{dir}./{name}'

# One cache holds them too.
edgewise bake -r in -o all.ewc
equal "$(names_in all.ewc)" 'a/model.stl b/deep/model.stl b/model.stl top.ldr top.stl'
equal "$(fact .area all.ewc --select b/deep/model.stl)" 12
edgewise draw all.ewc --select model --out-dir from-cache
equal "$(listing from-cache)" '.edgewise-state a/model.svg b/deep/model.svg b/model.svg'
edgewise bake all.ewc -o again.ewc
cmp all.ewc again.ewc

# Outputs among the inputs are not taken for more of them, unless they are asked for.
for forget in : : 'rm in/out/.edgewise-state'; do
    $forget
    exits 0 edgewise export -r in --format obj --no-lines --out-dir in/out --report report
    equal "$(wc -l <report)" 5
done
mkdir beside
triangle beside/a.ldr
for _ in 1 2; do
    exits 0 edgewise export beside --format stl --out-dir beside
    exits 0 edgewise bake -r out -o out/all.ewc
done
edgewise draw out/a --out-dir out/a
[[ -s out/a/model.svg ]]

# Textures lie anywhere in the folder that is given, or the root that is named, and nowhere else.
mkdir -p assets/{models,materials,textures}
convert -size 4x4 xc:red assets/textures/t.png
square() { printf 'mtllib %s\nusemtl a\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0.5 0.5\nf 1/1 2/1 3/1 4/1\n' "$1"; }
square m.mtl >assets/models/m.obj
printf 'newmtl a\nKd 0 0 1\nmap_Kd ..\\textures\\t.png\n' >assets/models/m.mtl
exits 3 edgewise info assets/models/m.obj
said 'see --asset-root'
equal "$(middle -r assets)" FF0000FF
equal "$(middle assets/models/m.obj --asset-root assets)" FF0000FF
equal "$(middle assets/models/m.obj --asset-root assets/textures)" FF0000FF
exits 3 edgewise info -r assets --asset-root assets/materials
zip -qr assets.zip assets
equal "$(middle -r assets.zip)" FF0000FF
square materials/n.mtl >assets/n.obj
printf 'newmtl a\nmap_Kd ../textures/t.png\n' >assets/materials/n.mtl
equal "$(middle assets/n.obj)" FF0000FF
mv assets/textures/t.png secret.png
ln -s ../../secret.png assets/textures/t.png
exits 3 edgewise info assets/models/m.obj --asset-root assets

# A texture that cannot be used costs only itself.
square m.mtl >m.obj
exits 3 edgewise info m.obj
equal "$(fact .missing m.obj -q --allow-incomplete)" '["m.mtl"]'
printf 'newmtl a\nKd 0 0 1\nmap_Kd t.img\n' >m.mtl
for make in : 'echo GIF89a' 'head -c 60 secret.png'; do
    [[ $make == : ]] || $make >t.img
    exits 3 edgewise export m.obj -o m.glb
    said t.img
    equal "$(middle m.obj -q --allow-incomplete)" 0000FFFF
done
convert -size 8x8 xc:'#FF8000' -colorspace CMYK -quality 100 jpg:t.img
[[ $(middle m.obj) == F[EF][78][01F]0[01]FF ]]

# LDraw, STL and lists as they are written.
sed s/3001/brick-2x4/ "$cases/colour-minus-one.mpd" >minus.mpd
exits 0 edgewise info minus.mpd
said 'a negative colour is taken as 16'
equal "$(fact '.parts[] | [.color, .count]' minus.mpd -q)" '[4,2]'
equal "$(middle "$cases/data-no-padding.mpd")" FF0000FF
exits 3 edgewise info "$cases/count-too-high.stl" --json
equal "$(jq .triangles stdout)" 12
cp "$cases/count-too-high.stl" too-low.stl
chmod u+w too-low.stl
truncate -s $((84 + 12 * 50)) too-low.stl
printf '\5\0\0\0' | dd of=too-low.stl bs=1 seek=80 conv=notrunc status=none
equal "$(fact .triangles too-low.stl -q)" 12
exits 3 edgewise info too-low.stl --strict
triangle ' spaced.ldr'
printf '  size.ldr \t\r\n \n spaced.ldr\n' >list
equal "$(names_in --files-from list)" 'size.ldr  spaced.ldr'

# Backs are culled in a fitted view, but not those of an open shell.
covered() { edgewise render "$@" -o - | convert - -alpha extract -format '%[fx:round(100 * mean)]' info:; }
reds() { convert - -fill black +opaque '#C01812' -fill white -opaque '#C01812' -format '%[fx:maxima.r]' info:; }
sed s/4-4disc/disc/ "$cases/culling-in-fitted-view.dat" >discs.dat
equal "$(edgewise render discs.dat --shading none --aa 1 -o - | reds)" 0
equal "$(edgewise render discs.dat --shading none --aa 1 --two-sided -o - | reds)" 1
{ printf '0 Lid\n0 !LDRAW_ORG Part\n0 BFC CERTIFY CCW\n' && place disc.dat; } >lid.dat
for shell in lid.dat "$LDRAWDIR/p/disc.dat"; do
    for latitude in 60 -60; do (($(covered "$shell" --no-lines --view $latitude,0) > 50)); done
done
sed s/disc/cylinder/ lid.dat >tube.dat
for tube in tube.dat "$LDRAWDIR/p/cylinder.dat"; do
    equal "$(covered "$tube" --view 60,0)" "$(covered "$tube" --view 60,0 --two-sided)"
done

# --scale cuts nothing off unless it has to, and then says so.
exits 0 edgewise render brick-2x4 --scale 10 --ortho --view front -o grown.png
equal "$(identify -format %wx%h grown.png)" 813x512
edgewise render brick-2x4 --scale 1 -o small.png
equal "$(identify -format %wx%h small.png)" 512x512
exits 0 edgewise draw brick-2x4 --scale 10 --size 100 --turntable 2 -o cut.svg
equal "$(grep -c 'cut the model off' stderr)" 1
exits 1 edgewise render brick-2x4 --scale 1000 -o vast.png
said 'limit of 16384'

# Each option works or is refused.
edgewise render brick-2x4 --size 64 --no-lines -o bare.png
edgewise render brick-2x4 --size 64 --no-lines --hidden solid -o hidden.png
(($(compare -metric AE bare.png hidden.png null: 2>&1 || :) > 200))
for options in '--depth-slices 2' '--step 1 --fade 0.5' '--color 4'; do
    # shellcheck disable=SC2086
    exits 1 edgewise render "$srcdir/samples/meshes/page.mesh.json" $options -o page.png
    said 'has passes'
done
exits 2 edgewise render brick-2x4 --eye 1,2,3 --eye 4,5,6 -o eyes.png
equal "$(middle m.obj --color '#00FF00')" 00FF00FF
edgewise export m.obj -o m.glb
equal "$(middle m.glb --color '#00FF00')" 00FF00FF

# A back end that cannot start is named once. A sanitizer needs more addresses than that.
if has_opengl && (ulimit -v 100000 && edgewise --version) &>/dev/null; then
    (ulimit -v 300000 && exits 1 edgewise render -r in/a in/b --backend osmesa --out-dir none --name '{dir}/{name}-{source}' --report report)
    equal "$(grep -c 'cannot start OpenGL' stderr) $(grep -c 'cannot start OpenGL' report)" '1 2'
fi
