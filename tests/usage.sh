#!/bin/bash
# Help, and what is said to wrong usage.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

triangle a.ldr
triangle b.ldr

# refused TEXT ARGUMENT...
refused() {
    local text=$1
    shift
    exits 2 edgewise "$@"
    said "$text"
    [[ ! -s stdout ]] || fail "wrote to standard output: $*"
}

exits 0 edgewise --version
grep -qE '^edgewise [0-9]+\.[0-9]+\.[0-9]+$' stdout
exits 0 edgewise --help
said_nothing
mv stdout overview
refused 'Usage:'

edgewise help --json >help.json
for command in $(jq -r '.commands[].name' help.json); do
    grep -q "^  $command " overview
    edgewise "$command" --help >page
    edgewise help "$command" | cmp - page
    grep -q "edgewise $command " <(sed -n '/^Examples/,$p' page)
    jq --arg name "$command" '[.commands[] | select(.name == $name).groups[].options[]]' \
        help.json >options.json
    equal "$(grep -oP '^  (-., |    )--\K[a-z-]+' page)" "$(jq -r '.[].name' options.json)"
    equal "$(jq -r '.[] | .name, (.letter // empty)' options.json | sort | uniq -d)" ''
done

refused "did you mean 'render'?" redner a.ldr
refused "did you mean 'info'?" INFO a.ldr
refused "did you mean '--version'?" --verison
refused 'the command comes first' a.ldr
refused "did you mean '--json'?" info a.ldr --jsno
refused "did you mean '--out-dir'?" bake a.ldr --outdir=x
refused "did you mean '--color'?" render a.ldr --colour 4 -o x.png
exits 1 edgewise render a.ldr --color rde -o x.png
said "did you mean 'Red'?"
exits 1 edgewise export a.ldr --color 'dark bluish gery' -o x.glb
said "did you mean 'Dark_Bluish_Grey'?"
refused "info has no option '--size'" info a.ldr --size 5
refused "info has no option '-x'" info a.ldr -x
refused "'-ortho' needs two dashes" render a.ldr -ortho
refused '--json takes no value' info a.ldr --json=yes
refused '--library wants PATH' info a.ldr -L
refused 'needs an input' info

for jobs in 0 -1 2x '' 1.5 99999999999999999999; do
    refused '--jobs wants a whole number' info a.ldr -j "$jobs"
done
for angle in nan inf -5 181 1,5; do
    refused '--crease-angle wants a number' info a.ldr --crease-angle "$angle"
done
for shard in 2/2 0/0 1 /2 1/ -1/2 0/-1 0/2/3; do
    refused '--shard wants K/N' info a.ldr --shard "$shard"
done
refused '--up wants' info a.ldr --up sideways

refused 'needs -o FILE or --out-dir DIR' bake a.ldr
refused 'do not go together' bake a.ldr -o x.ewc --out-dir x
refused 'given twice' bake a.ldr -o x.ewc -o y.ewc
refused 'not an empty string' bake a.ldr --out-dir ''
refused 'is a folder' bake a.ldr -o .
refused "bake writes ewc, not 'png'" bake a.ldr -o x.png
refused 'does not go with the name' export a.ldr -o x.obj --format stl
refused '-o takes one model' render a.ldr b.ldr -o x.png
refused '--name needs --out-dir' render a.ldr -o x.png --name '{name}'
refused '--gallery needs pictures' bake a.ldr --out-dir x --gallery
refused 'run once more' render a.ldr --out-dir x --gallery --shard 0/2
refused 'no field {colour}' render a.ldr --out-dir x --name '{name}-{colour}'
refused 'no partner' render a.ldr --out-dir x --name '{name'
refused 'needs {name}' render a.ldr b.ldr --out-dir x --name 'picture'
for template in '../{name}' '/{name}' 'a/../../{name}' '{name}/'; do
    refused 'within --out-dir' render a.ldr --out-dir x --name "$template"
done
refused 'only once' info - --files-from -
refused '-0 needs --files-from' info a.ldr -0
refused '--stdin-name needs -' info a.ldr --stdin-name a.obj
refused 'only one of' bake a.ldr -o - --report -
refused 'do not go together' info a.ldr -q -v
equal "$(echo x* y*)" 'x* y*'

# Options may come anywhere, and -- ends them.
triangle ./-v.ldr
equal "$(POSIXLY_CORRECT=1 edgewise info a.ldr --json -- -v.ldr | jq -r .name | paste -sd ' ')" \
    'a.ldr -v.ldr'

# The back end is named once for a run. Stencil pairs need OpenGL.
exits 0 edgewise render wheel brick-round-1x1 --size 16 --out-dir named -v
equal "$(grep -c '^edgewise: note: the renderer is cpu' stderr)" 1
exits 0 edgewise render wheel --size 16 --backend cpu -o cpu.png
cmp cpu.png named/wheel.png
exits 2 edgewise render wheel --backend cpu --conditional stencil -o cpu.png
said "OpenGL's stencil buffer"
