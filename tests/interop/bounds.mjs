// Prints, for each file, a line of JSON with its bounds and area as three.js loads it. A GLB
// goes through Khronos's validator first, whose errors and warnings are listed as faults.
// Usage: node bounds.mjs NODE_MODULES FILE...
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [modules, ...files] = process.argv.slice(2);
const from = (file) => import(pathToFileURL(path.join(modules, "three", file)));
const loader = async (name) => new (await from(`examples/jsm/loaders/${name}.js`))[name]();
const validator = createRequire(path.join(modules, "_"))("gltf-validator");
const { Box3, Mesh, Texture, Triangle } = await from("build/three.module.js");

// Node.js cannot decode images.
const blankTextures = () => ({ name: "blank", loadTexture: async () => new Texture() });

const readers = {
  ".glb": async (data) =>
    (await (await loader("GLTFLoader")).register(blankTextures).parseAsync(data, "")).scene,
  ".obj": async (data) => (await loader("OBJLoader")).parse(new TextDecoder().decode(data)),
  ".ply": async (data) => new Mesh((await loader("PLYLoader")).parse(data)),
  ".stl": async (data) => new Mesh((await loader("STLLoader")).parse(data)),
};

async function faultsOf(bytes) {
  const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
  return issues.messages.filter((issue) => issue.severity < 2).map((issue) => issue.message);
}

function areaOf(scene) {
  const triangle = new Triangle();
  const corners = [triangle.a, triangle.b, triangle.c];
  let area = 0;
  scene.traverse(({ isMesh, geometry, matrixWorld }) => {
    if (!isMesh) return;
    const { index, attributes } = geometry;
    for (let i = 0; i < (index ?? attributes.position).count; i++) {
      corners[i % 3].fromBufferAttribute(attributes.position, index ? index.getX(i) : i);
      corners[i % 3].applyMatrix4(matrixWorld);
      if (i % 3 == 2) area += triangle.getArea();
    }
  });
  return area;
}

for (const file of files) {
  const bytes = new Uint8Array(fs.readFileSync(file));
  const faults = file.endsWith(".glb") ? await faultsOf(bytes) : [];
  const scene = await readers[path.extname(file)](bytes.buffer);
  const box = new Box3().setFromObject(scene, true);
  console.log(JSON.stringify({ file, bbox: [...box.min, ...box.max], area: areaOf(scene), faults }));
}
