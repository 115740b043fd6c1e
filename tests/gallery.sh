#!/bin/bash
# The gallery, in headless Chromium.
# shellcheck source=tests/support/batch.sh
. "${srcdir:?}/tests/support/batch.sh"

mkdir models
printf '%s\n' '0 Evil </script><img src=x onerror="document.title=1"> & Co' '0 !CATEGORY <b>Odd' \
    '3 16 0 0 0 1 0 0 0 1 0' >'models/50% #1?.ldr'
run=(render models "$LDRAWDIR/parts" --select 'brick-?x?.dat' --select '50*' --size 16 --gallery)
edgewise "${run[@]}" --out-dir site
cp site/index.html first.html
rm site/index.html
edgewise "${run[@]}" --out-dir site
cmp first.html site/index.html

browser=$(command -v chromium || command -v chromium-browser) || skip 'Chromium is not installed'

# Runs in the page, after its own script, and writes what it finds into the title.
cat >probe.html <<'END'
<script>
(async () => {
  const names = () => [...grid.querySelectorAll('b')].map(name => name.textContent);
  const set = (field, value, event) => {
    field.value = value;
    field.dispatchEvent(new Event(event));
    return names();
  };
  const found = {cards: names().length, count: element('count').textContent};
  found.title = grid.querySelector('span').textContent;
  const widthOf = src => new Promise(done => {
    const img = Object.assign(new Image(), {src});
    img.onload = img.onerror = () => done(img.naturalWidth);
  });
  const sources = [...grid.querySelectorAll('img')].slice(0, 6).map(img => img.src);
  found.widths = await Promise.all(sources.map(widthOf));
  scrollTo(0, document.body.scrollHeight);
  // The browser's virtual clock would run out before the next frame, but it waits for a load.
  for (let i = 0; i < 2000 && names().length === found.cards && found.cards < matches.length; i++)
    await widthOf(sources[0] + '?' + i);
  found.scrolled = names().length;
  found.bySize = set(search, '2x4 BRICK', 'input');
  found.byTitle = set(search, 'evil', 'input');
  set(search, '', 'input');
  found.byCategory = set(category, '<b>Odd', 'change');
  document.body.replaceChildren('FOUND' + btoa(JSON.stringify(found)));
})();
</script>
END

# look PAGE: prints what the probe found.
look() {
    cat "$1" probe.html >site/probed.html
    # The sandbox cannot start as root or in most containers. Nothing is fetched from a network.
    HOME=$scratch "$browser" --headless --no-sandbox --disable-gpu --disable-background-networking \
        --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' \
        --user-data-dir="$scratch/profile" --virtual-time-budget=100000 \
        --dump-dom "file://$scratch/site/probed.html" 2>browser.log |
        grep -oP '<body>FOUND\K[^<]*' | base64 -d
}

look site/index.html >found.json
equal "$(jq -c '[.cards, .count, (.widths | unique), .bySize, .byTitle, .byCategory]' found.json)" \
    '[6,"6 of 6",[16],["brick-2x4.dat"],["50% #1?.ldr"],["50% #1?.ldr"]]'
equal "$(jq -r .title found.json)" 'Evil </script><img src=x onerror="document.title=1"> & Co'

# Of 20,000 pictures only the first screens get cards, and a search still reaches the last.
jq -nc '[range(20000) | ["brick-1x1.png", "\(.).dat", "Part", ""]] | .[-1][2] = "Evil"' >many.json
sed -e '/id="pictures"/{s/\[.*//;r many.json' -e 'a </script>' -e '}' site/index.html >many.html
equal "$(look many.html | jq -c '[.cards, .scrolled, .count, .byTitle]')" \
    '[120,240,"20000 of 20000",["19999.dat"]]'
