// Paths are relative to the top of the repository, where `npm run eslint` starts it.

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "fuzz/target/", "results/", "src/web/assets/bundle.js"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
  {
    ignores: ["src/web/**"],
    languageOptions: { globals: globals.node },
  },
  {
    files: ["**/*.js"],
    ignores: ["src/web/**"],
    languageOptions: { sourceType: "commonjs" },
  },
  {
    files: ["src/web/**/*.js", "tests/browser/**/*.mjs", "benches/report/*.mjs"],
    languageOptions: { globals: globals.browser },
  },
];
