import js from "@eslint/js";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, Dygraph: "readonly" } },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-shadow": "error",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP.map((property) => ({ property, message: "Users' text must stay text." })),
      ],
    },
  },
  {
    // Maze-Ball and the strap also run on a page that has no daemon.
    files: [
      "**/pages/game/*.js",
      "**/pages/shared/strap.js",
      "**/pages/panels/{plot,narration}.js",
    ],
    ignores: ["**/pages/game/{main,daemon-host,free-play}.js"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ regex: "/(requests|socket|station|daemon-host|free-play)\\.js$" }] },
      ],
    },
  },
];
