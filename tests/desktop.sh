#!/bin/bash
# A file manager gives each kind of model a type that the thumbnailer claims, and other files none.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"
standard=/usr/share/mime/packages/freedesktop.org.xml
command -v gio >/dev/null || skip 'gio is not installed'
[[ -r $standard ]] || skip 'shared-mime-info is not installed'
entry=$srcdir/desktop/edgewise.thumbnailer.in

# Our types are installed with the standard ones, or under another prefix.
mkdir -p {together,system,own}/mime/packages
cp "$standard" "$srcdir/desktop/edgewise.xml" together/mime/packages
cp "$standard" system/mime/packages
cp "$srcdir/desktop/edgewise.xml" own/mime/packages
for data in together system own; do
    PKGSYSTEM_ENABLE_FSYNC=0 XDG_DATA_DIRS=$PWD/$data update-mime-database $data/mime
done

# is_claimed yes|no FILE...
is_claimed() {
    local file data type
    for file in "${@:2}"; do
        for data in "$PWD/together" "$PWD/own:$PWD/system"; do
            type=$(XDG_DATA_HOME=$PWD/none XDG_DATA_DIRS=$data GIO_USE_VFS=local \
                gio info -a standard::content-type "$file" | sed -n 's/.*content-type: //p')
            equal "$file $type $(grep '^MimeType=' "$entry" | tr '=;' '\n' | grep -qxF "$type" &&
                echo yes || echo no)" "$file $type $1"
        done
    done
}

for format in stl obj ply glb; do
    edgewise export brick-2x2.dat -o "a brick.$format"
done
printf 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' >bare.obj
{ printf '# A long licence\r\n%.0s' {1..80} && cat bare.obj; } >LICENSED.OBJ
echo '1 4 0 0 0 1 0 0 0 1 0 0 0 1 wheel.dat' | tee model.ldr >thumbnail.png
zip -q first.io model.ldr thumbnail.png
zip -q last.io thumbnail.png model.ldr
drawn=('a brick'.{stl,obj,ply,glb} bare.obj LICENSED.OBJ model.ldr first.io last.io)
is_claimed yes "${drawn[@]}"
for file in "${drawn[@]}"; do
    read -ra words < <(sed -n 's/^Exec=@bindir@\///p' "$entry")
    words=("${words[@]/\%s/64}") words=("${words[@]/\%i/$file}") words=("${words[@]/\%o/picture}")
    "${words[@]}"
    equal "$(identify -format '%m %w %h' picture)" 'PNG 64 64'
    rm picture
done

# These need only the start of a file.
printf 'OFF\n3 1 0\n' >a.off
printf '{"asset": {"version": "2.0"}}\n' >a.gltf
printf '<?xml version="1.0"?>\n<COLLADA/>\n' >a.dae
printf 'Kaydara FBX Binary  \0\x1A\0' >a.fbx
printf 'ISO-10303-21;\nHEADER;\n' | tee a.step >A.STP
printf '%72sS      1\n' '' | tee a.iges >a.igs
cp last.io a.3mf
is_claimed yes a.{off,gltf,dae,fbx,step,iges,igs,3mf} A.STP

printf '%%TGIF 4.2\nstate(0).\n' >drawing.obj
printf 'A list\nv is for vertex\n' >notes
cp a.step building.ifc
is_claimed no drawing.obj notes building.ifc
