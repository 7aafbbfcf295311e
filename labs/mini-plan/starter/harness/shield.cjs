// `node shield.cjs SCRIPT ARGS` runs a script in a process that its own children cannot look into.
//
// On Linux, a process can reach the memory and open files of another of its user, through /proc and ptrace. The kernel
// forbids that if the other was started from a file that may be run but not read. Node is too large to copy for
// that, so the copy is of the system's loader, which then loads Node.
"use strict";
const { spawnSync } = require("node:child_process");
const { mkdtempSync, readFileSync, rmSync, writeFileSync } = require("node:fs");
const { constants, tmpdir } = require("node:os");
const { join } = require("node:path");

// The script finds the real Node in `process.argv0`.
const run = (program, ...first) =>
  spawnSync(program, [...first, ...process.argv.slice(2)], { stdio: "inherit", argv0: process.execPath });

/** Null where /proc is absent, as on macOS, or closed, as under Landlock. */
function mappedFiles() {
  try {
    return readFileSync("/proc/self/maps", "utf8").match(/\/.*/g);
  } catch {
    return null;
  }
}

function runShielded(files, parent) {
  const loader = files.find((path) => /\/ld-[^/]*\.so[.\d]*$/.test(path));
  let folder;
  try {
    folder = mkdtempSync(join(parent, "shield-"));
    const program = join(folder, "node");
    writeFileSync(program, readFileSync(loader ?? process.execPath), { mode: 0o111 });
    return loader ? run(program, process.execPath) : run(program);
  } catch (error) {
    return { error };
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

const files = mappedFiles();
// A sandbox's own /tmp comes first, since it takes no room on the disk.
let ended = files ? runShielded(files, "/tmp") : run(process.execPath);
if (files && ended.error) ended = runShielded(files, tmpdir());
if (ended.error) throw ended.error;
process.exit(ended.status ?? 128 + constants.signals[ended.signal]);
