// Loads the miniplan.js of the current folder, and calls the functions that drive.cjs asks for. The cloud and the
// backend here only pass each call on to drive.cjs, so nothing in this process needs to be trusted.
"use strict";
const { readSync, writeFileSync } = require("node:fs");
const { resolve: absolute } = require("node:path");

const DRIVER = 3;

/** Blocks, because the cloud is synchronous. The driver sends one line at a time. */
function receive() {
  let line = Buffer.alloc(0);
  while (line.at(-1) !== "\n".charCodeAt(0)) {
    const chunk = Buffer.alloc(1 << 14);
    const length = readSync(DRIVER, chunk);
    if (length === 0) process.exit(1);
    line = Buffer.concat([line, chunk.subarray(0, length)]);
  }
  return JSON.parse(line);
}

function exchange(message) {
  writeFileSync(DRIVER, `${JSON.stringify(message)}\n`);
  return receive();
}

/** The driver's errors, each with the id by which it knows that very error again. */
const errorIds = new Map();

function valueOf({ value, failure }) {
  if (!failure) return value;
  const error = new Error(failure.message);
  errorIds.set(error, failure.id);
  throw error;
}

const pending = new Map();

/** Stops when nothing is due, so that Node exits if the code waits for what never comes. */
function settleNext() {
  const due = valueOf(exchange({ call: "settle", args: [] }));
  if (!due) return;
  pending.get(due.ticket)(due);
  setTimeout(settleNext, 1);
}

const callNow = (call, args) => valueOf(exchange({ call, args }));

function callLater(call, args) {
  const ticket = callNow(call, args);
  setTimeout(settleNext, 1);
  return new Promise((resolve) => pending.set(ticket, resolve)).then(valueOf);
}

const standIn = (owner, methods, send) =>
  Object.fromEntries(methods.map((method) => [method, (...args) => send(`${owner}.${method}`, args)]));

const standIns = new Map([
  ["cloud", standIn("cloud", ["create", "read", "update", "destroy", "list"], callNow)],
  ["backend", standIn("backend", ["read", "write", "lock", "unlock"], callLater)],
]);

/** With `runs`, that many calls start together and are waited for. */
async function answer({ name, args, runs }) {
  try {
    const learner = require(absolute("miniplan.js"));
    const call = () => learner[name](...args.map((arg) => standIns.get(arg) ?? arg));
    const value = runs ? void (await Promise.all(Array.from({ length: runs }, call))) : call();
    return JSON.parse(JSON.stringify({ value, args }));
  } catch (error) {
    const place = /([^/\\(\s]+\.js:\d+)/.exec(error?.stack)?.[1];
    return { error: place ? `${error} (${place})` : String(error), errorId: errorIds.get(error), args };
  }
}

async function main() {
  // A call that the run does not wait for must not end the program when it fails.
  process.on("unhandledRejection", () => {});
  for (let question = receive(); ; ) question = exchange(await answer(question));
}

main();
