#!/bin/bash
# The source has the layers that docs/architecture.md gives it.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

cd "$srcdir/src" || exit
mapfile -t folders < <(grep -oP '^\| .\K\w+(?=/. \|)' ../docs/architecture.md)
equal "$(printf '%s/\n' "${folders[@]}" | sort)" "$(printf '%s\n' */ | sort)"

above=src
for folder in "${folders[@]}"; do
    above+="|$folder"
    [[ $folder != cli ]] || above='src|base|cli|render(?=/diagnostics)'
    equal "$(grep -rP --include='*.[ch]' "^#include \"(?!($above)/|edgewise.h)" "$folder")" ''
done

# No public or shared type has two meanings.
equal "$(grep -rhoP --include='*.[ch]' '^} \Kew_\w+(?=;)' . ../include | sort | uniq -d)" ''
