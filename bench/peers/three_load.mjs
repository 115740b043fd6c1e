// Usage: node three_load.mjs THREE_PACKAGE LIBRARY LIST
// Loads each listed part, with smooth normals, and prints {"loaded": N, "seconds": S}.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [threePackage, library, list] = process.argv.slice(2);
const fromThree = (path) => import(pathToFileURL(join(threePackage, path)));
const { FileLoader } = await fromThree('build/three.module.js');
const { LDrawLoader } = await fromThree('examples/jsm/loaders/LDrawLoader.js');
const { LDrawConditionalLineMaterial } = await fromThree(
    'examples/jsm/materials/LDrawConditionalLineMaterial.js');

// Read straight from disk, so that the time is the loader's and not that of fetch().
FileLoader.prototype.load = function (url, onLoad, _onProgress, onError) {
    const path = (this.path ?? '') + url;
    if (existsSync(path)) onLoad(readFileSync(path, 'utf8'));
    else onError(path);
};

// One loader for all parts: it keeps the primitives that it has parsed.
const loader = new LDrawLoader();
loader.setConditionalLineMaterial(LDrawConditionalLineMaterial);
loader.setPartsLibraryPath(library + '/');
const colours = join(library, 'LDConfig.ldr');
if (existsSync(colours)) await loader.preloadMaterials(colours);

// A file that it cannot find gets only a warning, and the part comes out incomplete.
let incomplete = false;
console.warn = (message) => { incomplete ||= String(message).includes('could not be loaded'); };

let loaded = 0;
let seconds = 0;
for (const part of readFileSync(list, 'utf8').split('\n').filter(Boolean)) {
    incomplete = false;
    const start = performance.now();
    const group = await loader.loadAsync(part).catch(() => null);
    if (!group || incomplete) continue;
    seconds += (performance.now() - start) / 1000;
    loaded++;
}
console.log(JSON.stringify({ loaded, seconds }));
