// `.ci/run` copies this next to the packages that it imports.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["src/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  // A starter's functions are yet to be written.
  { files: ["**/starter/*.js"], rules: { "no-unused-vars": ["error", { args: "none" }] } },
];
