// `.ci/run` copies this next to the packages that it imports.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["src/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  // Some functions of a starter, and of a first model answer, are yet to be written.
  { files: ["**/starter/*.js", "**/solution/*.js"], rules: { "no-unused-vars": ["error", { args: "none" }] } },
];
