#!/bin/bash
# The back ends give one picture, verify passes sound files, and what needs OpenGL says so.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

samples=$srcdir/samples
edgewise bake wheel -o wheel.ewc

# Without OpenGL, which files that cannot be loaded stand in for in a build that has it.
mkdir broken
touch broken/libOSMesa.so.8 broken/libEGL.so.1
without_opengl() { LD_LIBRARY_PATH=$PWD/broken "$EDGEWISE" "$@"; }
exits 0 without_opengl render wheel.ewc -o wheel.png
said_nothing
exits 0 without_opengl verify wheel.ewc --no-pairs
advice='built without it'
! has_opengl || advice='install lib'
exits 1 without_opengl verify wheel.ewc
said "$advice"
said '--no-pairs'
for option in --backend={osmesa,egl} --conditional=stencil; do
    exits 1 without_opengl render wheel.ewc "$option" -o refused.png
    said 'cannot start'
done
said "$advice"
[[ ! -e refused.png ]] || fail 'a failed run left a picture'

back_ends=()
for name in OSMesa EGL; do
    [[ $(edgewise --version) == *"without $name"* ]] || back_ends+=("${name,,}")
done
((${#back_ends[@]})) || exit 0

if [[ ${back_ends[-1]} == egl ]]; then
    rm broken/libEGL.so.1
    exits 0 without_opengl render wheel.ewc --conditional stencil -v -o stencil.png
    said 'egl: '
fi

for back_end in "${back_ends[@]}"; do
    exits 0 edgewise verify -v --backend "$back_end" wheel.ewc "$samples"/{models,gems,meshes}
    said 'pairs ink'
    said "$back_end: "
done

# agree ARGUMENT...: at most 0.5% of the pixels of each picture differ by more than 16 levels.
agree() {
    local back_end picture share
    rm -rf cpu "${back_ends[@]}"
    edgewise render -q --allow-incomplete "$@" --out-dir cpu
    for back_end in "${back_ends[@]}"; do
        edgewise render -q --allow-incomplete "$@" --backend "$back_end" --out-dir "$back_end"
        for picture in cpu/*.png; do
            share=$(convert "$picture" "$back_end/${picture#cpu/}" -alpha off -compose difference \
                -composite -separate -evaluate-sequence max -threshold 6.3% -format '%[fx:mean]' info:)
            awk "BEGIN { exit !($share <= 0.005) }" || fail "$share of $picture differs in $back_end"
        done
    done
}

agree "$samples"/{models,gems,meshes} --size 160 --background white
agree "$samples/models/rover.mpd" --ior glass --size 160 --background white

[[ -n ${EDGEWISE_DATA-} ]] || exit 0
export LDRAWDIR=$EDGEWISE_DATA/ldraw
agree "$EDGEWISE_DATA"/models/{10252,21022,1793}*.mpd --size 800x500 --background white
agree "$EDGEWISE_DATA"/models/6879*.mpd --ior polycarbonate --size 300 --background white
agree "$EDGEWISE_DATA"/meshes/{koala.obj,cycloidal.ply,Fox/*.gl*} --size 256 --background white
agree "$LDRAWDIR/parts" --shard 7/1000 --size 256 --background white

# These three have a pair that is edge-on to a view of the check.
exits 0 edgewise verify 958 99464c01 t1150
exits 0 edgewise verify --allow-incomplete "$LDRAWDIR/parts" --shard 7/100
