import { readdirSync } from "node:fs";
import { defineConfig } from "vite";

// Each file in src/entries keeps its name in the build, so templates need no manifest.
const entries = readdirSync("src/entries").map((file) => `src/entries/${file}`);

export default defineConfig({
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
