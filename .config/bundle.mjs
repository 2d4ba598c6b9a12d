// Joins the page's modules into src/web/assets/bundle.js, which is committed so that building kalah
// needs no Node. With --check it writes nothing, and fails if that file is out of date.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const asset = (name) => fileURLToPath(new URL(`../src/web/assets/${name}`, import.meta.url));

const [{ text }] = buildSync({
  entryPoints: [asset("js/main.js")],
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  banner: { js: "// Generated from src/web/assets/js/ by `npm --prefix .config run bundle`." },
  write: false,
}).outputFiles;

if (/<\/script|<!--/i.test(text)) throw new Error("the bundle would end its own <script> element");

if (!process.argv.includes("--check")) {
  writeFileSync(asset("bundle.js"), text);
} else if (readFileSync(asset("bundle.js"), "utf8").replaceAll("\r\n", "\n") !== text) {
  console.error("src/web/assets/bundle.js is out of date; run `npm --prefix .config run bundle`");
  process.exitCode = 1;
}
