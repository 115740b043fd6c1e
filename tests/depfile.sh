#!/bin/bash
# GNU Make reads the rules of --depfile as they are meant.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

[[ $(make --version) == GNU* ]] || skip 'this is not GNU Make'
unset MAKEFLAGS MFLAGS MAKELEVEL

# shellcheck disable=SC2016
subfiles=(plain.dat 'with blank.dat' 'a#b.dat' 'a$b.dat' 'a%b.dat' 'a=b.dat' 'a;b.dat' 'a[1].dat')
folder='my models: (new)'
mkdir -p "$folder" lib/parts
triangle lib/parts/part.dat
triangle lib/parts/unused.dat
place part.dat >"$folder/b.ldr"
for name in "${subfiles[@]}"; do
    triangle "$folder/$name"
    place "$name" >>"$folder/a 1.ldr"
done
printf 'include rules.d\n%%.ewc: ; @echo "$@"\n' >Makefile

# remakes TARGETS FILE: if only that file is newer, Make remakes these of $targets.
remakes() {
    find "$folder" lib -type f -exec touch -d '1 hour ago' {} +
    touch -d '30 minutes ago' "${targets[@]}"
    touch -c "$2"
    equal "$(make -rs "${targets[@]}" | paste -sd ' ')" "$1"
}

targets=('out/a 1.ewc' out/b.ewc)
edgewise bake -L lib "$folder"/*.ldr --out-dir out --depfile rules.d
remakes '' lib/parts/unused.dat
remakes out/b.ewc lib/parts/part.dat
remakes out/b.ewc "$folder/b.ldr"
for name in "${subfiles[@]}"; do remakes 'out/a 1.ewc' "$folder/$name"; done

# A run that has nothing to do writes the same rules.
edgewise bake -L lib "$folder"/*.ldr --out-dir out --depfile again.d
cmp again.d rules.d

targets=(all.ewc)
edgewise bake -L lib "$folder"/*.ldr -o all.ewc --depfile rules.d
edgewise bake -L lib "$folder"/*.ldr -o all.ewc --depfile again.d
cmp again.d rules.d
remakes '' lib/parts/unused.dat
remakes all.ewc lib/parts/part.dat
remakes all.ewc "$folder/plain.dat"

# A deleted source means remaking, not an error.
rm lib/parts/part.dat
remakes all.ewc lib/parts/part.dat
