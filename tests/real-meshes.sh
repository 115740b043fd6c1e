#!/bin/bash
# Every real mesh loads, with the triangles that its list gives.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

[[ -f ${EDGEWISE_DATA-}/meshes/SOURCES.tsv ]] || skip "EDGEWISE_DATA names no folder with meshes/"

while read -r file triangles; do
    status=0
    [[ $file != Lantern/* ]] || status=3 # it comes without its textures
    exits $status edgewise info --json "$EDGEWISE_DATA/meshes/$file"
    equal "$file $(jq .triangles stdout)" "$file $triangles"
done < <(tail -n +2 "$EDGEWISE_DATA/meshes/SOURCES.tsv" | cut -f 1,6)
