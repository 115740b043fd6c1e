#!/bin/bash
# Culling changes no pixel of real models.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

[[ -n ${EDGEWISE_DATA-} ]] || skip 'EDGEWISE_DATA is not set'
export LDRAWDIR=$EDGEWISE_DATA/ldraw

inputs=("$EDGEWISE_DATA"/models/{10252,21022,1793}*.mpd "$EDGEWISE_DATA/meshes/koala.obj")
options=(-q --allow-incomplete --size 800x500 --view '30,45,-20,200')
edgewise render "${inputs[@]}" "${options[@]}" --out-dir culled
edgewise render "${inputs[@]}" "${options[@]}" --out-dir whole --no-culling
pictures=(culled/*.png)
equal "${#pictures[@]}" 8
for picture in "${pictures[@]}"; do
    cmp "$picture" "whole/${picture#culled/}"
done
