// Bundles dist/charts.js, app.js and app.css. A script is headed by the licence of each package in it,
// and dist/web-notices.txt has them all.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

/** @param {string} folder */
function licenceIn(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence file`);
  return readFileSync(`${folder}/${file}`, "utf8").trim();
}

/** @param {string[]} files */
function notices(files) {
  /** @type {Map<string, string[]>} */
  const packagesByLicence = new Map();
  const folders = files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  for (const folder of new Set(folders.sort())) {
    const licence = licenceIn(folder);
    const name = folder.replace(/^.*node_modules\//, "");
    packagesByLicence.set(licence, [...(packagesByLicence.get(licence) ?? []), name]);
  }
  const texts = [...packagesByLicence].map(([text, names]) => `${names.join(", ")}:\n\n${text}`);
  return texts.join("\n\n\n");
}

/** @param {import("esbuild").BuildOptions} options */
async function bundle(options) {
  const common = { bundle: true, minify: true, target: "es2022", outdir: "dist" };
  const { outputFiles, metafile } = await build({ ...common, ...options, metafile: true, write: false });
  const output = (/** @type {string} */ ending) => outputFiles.find((file) => file.path.endsWith(ending))?.text ?? "";
  const files = Object.keys(metafile.inputs);
  const heading = `/*! This script includes these packages.\n\n${notices(files)}\n*/\n`;
  return { files, script: heading + output(".js"), style: output(".css") };
}

const [charts, app] = await Promise.all([
  bundle({ entryPoints: ["src/charts.ts"], inject: ["src/utc.ts"] }),
  bundle({ entryPoints: ["src/app/main.tsx"] }),
]);

// A browser hashes a script after it has turned each line end into a line feed.
const inline = charts.script.replace(/\r\n?/g, "\n");
if (/<\/script|<!--|\0/i.test(inline)) throw new Error("the charts' bundle cannot stand inside <script>");
if (app.script.includes("\0")) throw new Error("the app's bundle cannot be a C string");
writeFileSync("dist/charts.js", inline);
writeFileSync("dist/app.js", app.script);
writeFileSync("dist/app.css", app.style);
writeFileSync(
  "dist/web-notices.txt",
  `Roux's web app and charts include these packages.\n\n\n${notices([...charts.files, ...app.files])}\n`,
);
