// node web/build.js BUILD_FOLDER OUT.html: packs the page, its scripts and heapreel into one file.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import { buildSync } from "esbuild";

const [built, output] = process.argv.slice(2);
const here = fileURLToPath(new URL(".", import.meta.url));
/** @type {Set<string>} */
const packages = new Set();

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
function bundle(entry, options = {}) {
    const { outputFiles, metafile } = buildSync({
        absWorkingDir: here,
        entryPoints: [entry],
        bundle: true,
        minify: true,
        target: ["chrome114", "firefox125", "safari17"],
        ...options,
        write: false,
        metafile: true,
    });
    for (const input of Object.keys(metafile.inputs)) {
        const name = input.match(/^node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1];
        if (name) packages.add(name);
    }
    return outputFiles[0].text;
}

/** @param {string} name */
function licenceOf(name) {
    const folder = resolve(here, "node_modules", name);
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file`);
    return `\n\n======== ${name} ========\n\n${readFileSync(resolve(folder, file), "utf8")}`;
}

/** @param {string | Buffer} content As packing.ts reads it. */
const pack = (content) => deflateSync(content, { level: 9 }).toString("base64url");

const worker = bundle("src/core.ts", { alias: { heapreel: resolve(built, "heapreel.js") } });
/** @type {Record<string, string>} */
const parts = {
    STYLE: bundle("src/style.css"),
    SCRIPT: bundle("src/main.ts", {
        format: "esm",
        define: { WORKER_SOURCE: JSON.stringify(worker) },
    }),
    PROGRAM: pack(readFileSync(resolve(built, "heapreel.wasm"))),
    LICENCES: pack(
        readFileSync(resolve(built, "LICENSES.txt"), "utf8") +
            [...packages].map(licenceOf).join(""),
    ),
};
const page = readFileSync(resolve(here, "src/index.html"), "utf8").replace(
    /\/\*([A-Z]+)\*\//g,
    (_, name) => parts[name],
);
writeFileSync(output, page);
console.log(`Wrote ${output} (${(Buffer.byteLength(page) / 1e6).toFixed(1)} MB)`);
