import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

// Each file in src/entries keeps its name in the build, so templates need no manifest.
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

export default defineConfig({
  plugins: [precompress],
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
        chunkFileNames: "assets/[name]-[hash].js",
        assetFileNames: ({ names }) =>
          names[0]?.endsWith(".css") ? "[name].css" : "assets/[name]-[hash][extname]",
      },
    },
  },
});
