#!/bin/bash
# BrickLink Studio's files: where their parts are, their colours, and their passwords.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"
command -v jq >/dev/null || skip 'jq is not installed'

faults=$srcdir/tests/faults/studio
here='0 0 0 1 0 0 0 1 0 0 0 1'
triangle='0 0 0 10 0 0 0 10 0'

# put FILE LINE...: into the next Studio file, as Studio writes text.
put() {
    mkdir -p "$(dirname "next/$1")"
    { printf '\xEF\xBB\xBF' && printf '%s\r\n' "${@:2}"; } >"next/$1"
}
pack() { rm -f "$1" && (cd next && zip -qr "${@:2}" "../$1" .); }

# ask FILTER ARGUMENT...: of a model that gives no message.
ask() {
    exits 0 edgewise info --json "${@:2}"
    said_nothing
    jq -c "$1" stdout
}

mkdir -p library/parts
echo "4 16 0 0 0 1 0 0 1 1 0 0 1 0" >library/parts/3001.dat
equal "$(ask .triangles -L library "$faults/zip64.io")" 2
for name in part-in-model2 nested-subparts; do
    equal "$(ask '[.triangles, .parts[].color]' -L library "$faults/$name.io")" '[3,4,1]'
done

# Parts of model2.ldr: under another name, which is LDraw's for another part; with a prefix; and
# with subparts. What a library has is not taken from there.
put model.ldr '0 FILE m.io' "1 15 $here 3001.dat" "1 -1 $here group" '0 NOFILE' \
    '0 FILE Group' "1 2 $here 7a.dat" "1 14 $here 5.dat" '0 NOFILE'
put model2.ldr '0 FILE m.io' "1 1 $here 3001.dat" "1 -1 $here group" '0 NOFILE' \
    '0 FILE Group' "1 6 $here 5.dat" "1 3 $here rename_5.dat" '0 NOFILE' \
    '0 FILE 3001.dat' "3 -1 $triangle" '0 NOFILE' \
    '0 FILE 5.dat' '0 IsSubModel False' "1 -1 $here s/5s01.dat" "1 11 $here s/5s01.dat" \
    "3 16 $triangle" "3 0x2123456 $triangle" '2 -2 0 0 0 10 0 0' '0 NOFILE' \
    '0 FILE rename_5.dat' "1 -1 $here 3001.dat" '0 NOFILE' \
    '0 FILE s/5s01.dat' "3 -1 $triangle" '5 -2 0 0 0 10 0 0' '0 NOFILE'
pack spare.io
equal "$(ask '[.triangles, ([.parts[] | [.name, .color]] | sort)]' -L library spare.io)" \
    '[7,[["3001.dat",15],["5.dat",14],["7a.dat",2]]]'

# colors FILE: the codes of its faces' colours, by the MTL of an export.
colors() {
    exits 0 edgewise export -L library "$1" --no-lines -o colors.obj
    said_nothing
    awk '$1 == "Kd" { printf "%02X%02X%02X\n", $2 * 255 + 0.5, $3 * 255 + 0.5, $4 * 255 + 0.5 }' \
        colors.mtl | sort -u | xargs
}
printf '1 %s '"$here"' 3001.dat\n' 15 2 14 0 0x2123456 >same.ldr
equal "$(colors spare.io)" "$(colors same.ldr)"

# If the two models differ, names are guessed. A part that neither has is missing.
put model.ldr "1 4 $here bl_5.dat" "1 4 $here 5.dat" "1 4 $here nowhere.dat"
pack guessed.io
exits 3 edgewise info --json guessed.io
equal "$(jq -c '[.triangles, .missing]' stdout)" '[5,["nowhere.dat"]]'

# Custom parts: in any folder, ahead of the libraries only where Studio puts them.
rm -r next
put model.ldr "1 4 $here mine.dat"
put CustomParts/mine.dat '0 FILE mine.dat' "1 16 $here s\\a.dat" "1 16 $here S/B.DAT" \
    "1 16 $here 48\\c.dat" "1 16 $here c.dat" "1 16 $here 3001.dat" "1 16 $here own.dat" \
    '0 FILE own.dat' "3 16 $triangle"
for file in s/s/a.dat parts/s/deep/s/b.dat p/48/c.dat p/8/x/c.dat old/3001.dat; do
    put "CustomParts/$file" "3 16 $triangle"
done
pack custom.io
equal "$(ask '[.triangles, .parts[].name]' -L library custom.io)" '[7,"mine.dat"]'

# A custom part that is built on one of Studio's own is whole in model2.ldr.
rm -r next
put model.ldr "1 4 $here mine.dat"
put CustomParts/parts/mine.dat "1 16 $here 3001.dat" "1 16 $here studios.dat"
put model2.ldr '0 FILE m.io' "1 5 $here mine.dat" '0 FILE mine.dat' "3 -1 $triangle"
pack built.io
equal "$(ask '[.triangles, .parts[].name]' -L library built.io)" '[1,"mine.dat"]'

# Studio's own line types, in place of model.ldr or on their own; and model2.ldr alone.
rm -r next
put modelv2.ldr "11 4 806 False 0 $here 3001.dat" "10 1 True 0 $here 3001.dat"
pack types.io
for file in types.io next/modelv2.ldr; do
    equal "$(ask '[.parts[].color] | sort' -L library "$file")" '[1,4]'
done
rm -r next
put model2.ldr '0 FILE m.io' "1 16 $here 9.dat" '0 FILE 9.dat' "3 -1 $triangle"
pack alone.io
equal "$(ask '[.triangles, .parts[].color]' alone.io)" '[1,42]'

# Studio's own colours, and those that are newer than the library. Elsewhere, 402 is a blend.
rm -r next
put model.ldr "1 402 $here 3001.dat" "1 100167 $here 3001.dat" "1 100040 $here 3001.dat" \
    "1 100153 $here 3001.dat"
pack colors.io
equal "$(colors colors.io)" '212121 2C96CA CA4C0B'
equal "$(colors next/model.ldr)" '007F99 212121 2C96CA CA4C0B'
put model.ldr "1 423 $here 3001.dat" "1 100174 $here 3001.dat" "1 100175 $here 3001.dat" \
    "1 100249 $here 3001.dat"
pack newest.io
equal "$(colors newest.io)" '543F33 665EA7 803D07 F79B9B'

# Conditional lines with no control points take them from their faces: here, at a right angle.
exits 0 edgewise info "$faults/no-control-points.dat"
equal "$(grep -c warning stderr)" 1
printf '%s\n' '3 16 0 0 0 10 0 0 0 10 0' '4 16 10 0 0 0 0 0 0 0 10 10 0 10' '5 24 0 0 0 10 0 0' \
    '5 24 1 2 3 4 5 6' >bare.dat
exits 0 edgewise export bare.dat --format json -o -
equal "$(grep -c warning stderr)" 1
equal "$(jq -c '[.creases, [.pairs[] | [.a, .b] | map(.[1:]) | sort]]' stdout)" \
    '[[],[[[0,10],[10,0]]]]'
echo '5 24 0 0 0 10 0 0 1' >>bare.dat
exits 3 edgewise info bare.dat

# An incremental run sees a change in any file that is used, and in no other.
rm -r next
put model.ldr "1 4 $here mine.dat" "1 4 $here bl_1.dat"
put CustomParts/mine.dat "1 16 $here s/a.dat"
put CustomParts/x/y/a.dat "3 16 $triangle"
put model2.ldr '0 FILE m.io' '0 FILE 1.dat' "3 -1 $triangle"
put .info '{}'
echo mine >password
is_redone() {
    pack changing.io -P mine
    exits 0 edgewise bake --password-file password changing.io --out-dir out --report report
    jq -r 'if .unchanged then "no" else "yes" end' report
}
equal "$(is_redone)" yes
for file in model.ldr model2.ldr CustomParts/mine.dat CustomParts/x/y/a.dat .info; do
    echo "3 4 $triangle" >>"next/$file"
    equal "$file $(is_redone)" "$file $([[ $file == .info ]] && echo no || echo yes)"
done

# Passwords: both ciphers, and a file as any editor saves it.
printf '\xEF\xBB\xBFmine\r\nmore\r\n' >windows
printf mine | iconv -t UTF-16 >wide
for file in password windows wide; do
    equal "$(ask .triangles -L library --password-file $file "$faults/password.io")" 2
    equal "$(ask '.parts[].name' --password-file $file "$faults/aes.io")" '"brick-2x4.dat"'
done
equal "$(ask .triangles -L library --password-file password "$faults/zip64.io")" 2
for file in "$faults"/{password,aes}.io; do
    exits 1 edgewise info "$file"
    said --password-file
    said 'save it again'
    exits 1 edgewise info --password-file <(echo 'not mine') "$file"
    said 'the password is wrong'
done

# Within a folder or a zip, which may itself be encrypted. Nothing that is written holds the password.
secret='k9 Zürich-q7'
echo "$secret" >secret
mkdir set
pack set/a.io -P "$secret"
echo "3 4 $triangle" >set/b.ldr
zip -qr plain.zip set
zip -qr -P "$secret" locked.zip set
for input in set plain.zip locked.zip; do
    exits 1 edgewise info "$input"
    equal "$(ask .name --password-file secret "$input" | xargs)" 'a.io b.ldr'
    for command in bake render; do
        exits 0 edgewise $command -v --password-file secret "$input" --report written/report \
            --out-dir "written/$input"
        cat stdout stderr >>written/said
    done
done
exits 1 grep -ra Zürich written
