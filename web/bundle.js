// Bundles src/charts.ts as dist/charts.js, headed by the licence of each package that is in it.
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
  return `/*! This script includes these packages.\n\n${texts.join("\n\n\n")}\n*/\n`;
}

const { outputFiles, metafile } = await build({
  entryPoints: ["src/charts.ts"],
  inject: ["src/utc.ts"],
  bundle: true,
  minify: true,
  target: "es2022",
  metafile: true,
  write: false,
});

// A browser hashes a script after it has turned each line end into a line feed.
const script = (notices(Object.keys(metafile.inputs)) + (outputFiles[0]?.text ?? "")).replace(/\r\n?/g, "\n");
if (/<\/script|<!--|\0/i.test(script)) throw new Error("the bundle cannot stand inside <script>");
writeFileSync("dist/charts.js", script);
