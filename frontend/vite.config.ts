import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

// What templates load or preload keeps its name in the build, so they need no manifest.
const NAMED_ASSETS = /\.css$|^jetbrains-mono-latin-wght/;
const entries = readdirSync("src/entries").map((file) => `src/entries/${file}`);

/** The server sends NAME.gz in place of NAME to browsers that accept it. */
const precompress: Plugin = {
  name: "precompress",
  writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((name) => /\.(js|css)$/.test(name))) {
      writeFileSync(`${dir}/${name}.gz`, gzipSync(readFileSync(`${dir}/${name}`), { level: 9 }));
    }
  },
};

/** xterm.js colours selections by a style attribute, which the content policy blocks. */
const styleThroughObjectModel: Plugin = {
  name: "style-through-object-model",
  transform: {
    filter: { id: /@xterm\/xterm\/lib/ },
    handler: (code) => code.replaceAll('.setAttribute("style",', ".style.cssText=("),
  },
};

export default defineConfig({
  plugins: [styleThroughObjectModel, precompress],
  base: "./",
  build: {
    outDir: "../classroom/static/app",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      input: entries,
      output: {
        entryFileNames: "[name].js",
        codeSplitting: { groups: [{ name: "shared", test: /src\/(i18n|nonce)\.ts$/ }] },
        chunkFileNames: ({ name }) => (name === "shared" ? "[name].js" : "assets/[name]-[hash].js"),
        assetFileNames: ({ names }) =>
          NAMED_ASSETS.test(names[0] ?? "") ? "[name][extname]" : "assets/[name]-[hash][extname]",
      },
    },
  },
});
