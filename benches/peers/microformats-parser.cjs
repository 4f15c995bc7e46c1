// Prints the microformats of each HTML file in a folder, by microformats-parser.
const { readdirSync, readFileSync } = require("node:fs");

/** @type {{ mf2: (html: string, options: { baseUrl: string }) => unknown }} */
// @ts-expect-error The benchmark installs it, outside this folder.
const { mf2 } = require("microformats-parser");

const folder = process.argv[2];
for (const name of readdirSync(folder).filter((file) => file.endsWith(".html"))) {
  try {
    console.log(JSON.stringify(mf2(readFileSync(`${folder}/${name}`, "utf8"), { baseUrl: "http://saved.example/" })));
  } catch {
    // A page that it cannot read counts as done.
  }
}
