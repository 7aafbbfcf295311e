// Shows what your code does. This file and harness/ are not graded.
//
//   node demo.js              a small plan
//   node demo.js CASE [SEED]  a case like the grader's: plan, apply, drift, race or locking
"use strict";
const { execFileSync, spawnSync } = require("node:child_process");
const { mkdtempSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { inspect, isDeepStrictEqual } = require("node:util");

const CASES = ["plan", "apply", "drift", "race", "locking"];
const show = (title, value) => console.log(`${title}\n${inspect(value, { depth: null })}\n`);

function smallPlan() {
  const state = {
    backups: { id: "a1", attrs: { format: "zfs", size: 100 } },
    firewall: { id: "b2", attrs: { ports: [22, 443] } },
    mail: { id: "c3", attrs: { region: "paris", cores: 1 } },
    shop: { id: "d4", attrs: { region: "paris", cores: 2 } },
  };
  const config = {
    backups: { format: "btrfs", size: 100 }, // replace
    firewall: { ports: [22, 443] }, // no change
    search: { region: "osaka", cores: 8 }, // create
    shop: { region: "paris", cores: 4 }, // update; and mail is destroyed
  };
  console.log(require("./miniplan.js").plan(config, state, ["region", "format"]));
}

/** Null if the code ends before it has a result. */
function outcomeOf(name, input) {
  const folder = mkdtempSync(join(tmpdir(), "mini-plan-"));
  const file = join(folder, "case.json");
  writeFileSync(file, JSON.stringify({ step: name, input, key: "" }));
  const options = { cwd: __dirname, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] };
  const { stdout } = spawnSync(process.execPath, ["harness/drive.cjs", file], options);
  rmSync(folder, { recursive: true });
  return stdout ? JSON.parse(JSON.parse(stdout).outcome) : null;
}

function runCase(name, seed) {
  const drawn = execFileSync(process.execPath, ["harness/cases.cjs", name, seed], { cwd: __dirname });
  const { input, right } = JSON.parse(drawn);
  show("Input, where `objects` is what the cloud holds:", JSON.parse(input));
  const outcome = outcomeOf(name, input);
  show("Your outcome:", outcome);
  const expected = { ...right, state: right.config, cloud: right.config };
  for (const [key, value] of Object.entries(outcome ?? {})) {
    if (key in expected && !isDeepStrictEqual(value, expected[key])) show(`\`${key}\` should be:`, expected[key]);
  }
}

const [name, seed = "demo"] = process.argv.slice(2);
if (name === undefined) {
  smallPlan();
} else if (CASES.includes(name)) {
  runCase(name, seed);
} else {
  console.error(`The cases are ${CASES.join(", ")}.`);
  process.exitCode = 2;
}
