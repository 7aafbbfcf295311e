// Puts questions to the miniplan.js of the current folder, and prints what it saw the code do. It judges nothing:
// lab.toml does. The code runs in another process, answer.cjs. The cloud, the backend and their logs are here.
"use strict";
const { spawn } = require("node:child_process");
const { createHash, randomUUID } = require("node:crypto");
const { once } = require("node:events");
const { readFileSync, rmSync, writeFileSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");
const { createInterface } = require("node:readline");
const { isDeepStrictEqual } = require("node:util");

// The code must see neither the key nor what the cloud holds. Arguments and standard input would stay readable.
const given = JSON.parse(readFileSync(process.argv[2], "utf8"));
rmSync(process.argv[2]);
// Without a listener, this signal opens Node's debugger to whoever sent it.
process.on("SIGUSR1", () => {});

const input = JSON.parse(given.input);
const { config, state, immutable } = input;
const copy = (value) => JSON.parse(JSON.stringify(value) ?? "null");
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));
// Text that is all ASCII keeps its digest, however its reader normalises Unicode.
const asciiJson = (value) =>
  JSON.stringify(value).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

// What the code prints goes to standard error.
const child = spawn(process.argv0, [join(__dirname, "answer.cjs")], { stdio: ["ignore", 2, 2, "pipe"] });
const ended = once(child, "exit");
const channel = child.stdio[3];
const lines = createInterface({ input: channel }).on("error", () => {});
const messages = lines[Symbol.asyncIterator]();
let inputsAreUnchanged = true;

/** If the code ends first, so does this program: in the same way, and with no outcome. */
async function exchange(message) {
  channel.write(`${JSON.stringify(message)}\n`);
  const { value } = await messages.next().catch(() => ({}));
  if (value !== undefined) return JSON.parse(value);
  const [code, signal] = await ended;
  process.exit(code ?? 128 + constants.signals[signal]);
}

/** Has the code run a function, and serves its calls meanwhile. In `args`, "cloud" and "backend" stand for those. */
async function attempt(name, args, { cloud = {}, backend = {}, settle = () => null, runs } = {}) {
  const named = (owner, methods) => Object.entries(methods).map(([method, serve]) => [`${owner}.${method}`, serve]);
  const served = new Map([...named("cloud", cloud), ...named("backend", backend), ["settle", settle]]);
  const replyTo = ({ call, args }) => {
    try {
      return { value: served.get(call)(...args) };
    } catch ({ message, id }) {
      return { failure: { message, id } };
    }
  };
  let message = await exchange({ name, args, runs });
  while (message.call) message = await exchange(replyTo(message));
  const isKept = (arg, at) => ![config, state].includes(arg) || isDeepStrictEqual(message.args[at], arg);
  inputsAreUnchanged &&= args.every(isKept);
  return message;
}

async function ask(...question) {
  const { value = null, error } = await attempt(...question);
  if (error !== undefined) throw String(error);
  return value;
}

function newCloud() {
  const objects = new Map(input.objects.map(({ id, attrs }) => [id, copy(attrs)]));
  const writes = [];
  const write = (call, id) => {
    if (call !== "create" && !objects.has(id)) throw new Error(`cloud.${call}: there is no object ${id}`);
    writes.push({ call, id });
  };
  const cloud = {
    create(attrs) {
      const id = `i${randomUUID().slice(0, 8)}`;
      write("create", id);
      objects.set(id, copy(attrs));
      return id;
    },
    read: (id) => copy(objects.get(id)),
    update(id, attrs) {
      write("update", id);
      const key = immutable.find((name) => !isDeepStrictEqual(objects.get(id)[name], attrs[name]));
      if (key) throw new Error(`cloud.update: ${key} is immutable`);
      objects.set(id, copy(attrs));
    },
    destroy(id) {
      write("destroy", id);
      objects.delete(id);
    },
    list: () => [...objects.keys()].sort().reverse(),
  };
  const survey = (held) => ({
    state: mapValues(held, (entry) => entry.attrs),
    cloud: mapValues(held, (entry) => objects.get(entry.id) ?? null),
    orphans: [...objects.keys()].filter((id) => !Object.values(held).some((entry) => entry.id === id)).sort(),
  });
  return { cloud, writes, survey };
}

let tickets = 0;

/** Each call gets a ticket at once. `settle` gives the results one by one, as their promises are to settle. */
function newBackend() {
  const store = { state: copy(state), calls: [], queue: [] };
  const due = [];
  const later = (result, ticket = ++tickets) => {
    due.push({ ...result, ticket });
    return ticket;
  };
  // The first in the queue holds the lock.
  const grant = () => store.queue.length > 0 && later({ ends: "lock" }, store.queue[0]);
  // `lock` and `write` are logged when they have ended, so that a call which does not wait for them comes first.
  const backend = {
    read() {
      store.calls.push("read");
      return later({ value: copy(store.state) });
    },
    write(next) {
      store.state = copy(next);
      return later({ ends: "write" });
    },
    lock() {
      const ticket = ++tickets;
      if (store.queue.push(ticket) === 1) grant();
      return ticket;
    },
    unlock() {
      store.calls.push("unlock");
      const ticket = later({});
      store.queue.shift();
      grant();
      return ticket;
    },
  };
  const settle = () => {
    if (due[0]?.ends) store.calls.push(due[0].ends);
    return due.shift();
  };
  return { backend, settle, later, store };
}

const runArgs = (lock) => [config, "backend", "cloud", immutable, { lock }];

async function race(lock) {
  const [{ cloud, survey }, { backend, settle, store }] = [newCloud(), newBackend()];
  await ask("run", runArgs(lock), { cloud, backend, settle, runs: 2 });
  return { cloud, stored: store.state, seen: { ...survey(store.state), calls: store.calls } };
}

/** A run with the lock, in which the method of this name fails. */
async function runWithOutage(name) {
  const failure = { message: `${name} is down`, id: randomUUID() };
  const [{ cloud }, { backend, settle, later, store }] = [newCloud(), newBackend()];
  const [owner, method] = name.split(".");
  if (owner === "backend") {
    backend[method] = () => later({ failure });
  } else {
    cloud[method] = () => {
      throw failure;
    };
  }
  const { errorId } = await attempt("run", runArgs(true), { cloud, backend, settle, runs: 1 });
  return { rejected: errorId === failure.id, stillLocked: store.queue.length > 0 };
}

const steps = {
  async plan() {
    const found = await ask("plan", [config, state, immutable]);
    const actions = Object.fromEntries(found.map((step) => [step.name, step.action]));
    return { steps: found, actions, of_nothing: await ask("plan", [{}, {}, []]) };
  },

  async apply() {
    const { cloud, writes, survey } = newCloud();
    const next = await ask("apply", [config, state, "cloud", immutable], { cloud });
    const count = (call) => writes.filter((write) => write.call === call).length;
    const turn = (call, entry) => writes.findIndex((write) => write.call === call && write.id === entry?.id);
    const renewed = Object.keys(next).filter((name) => next[name].id !== state[name]?.id).sort();
    const first = copy({
      ...survey(next),
      new_ids: renewed,
      writes: { create: count("create"), update: count("update"), destroy: count("destroy") },
      created_first: renewed.filter((name) => turn("create", next[name]) < turn("destroy", state[name])),
    });
    writes.length = 0;
    const again = await ask("apply", [config, next, "cloud", immutable], { cloud });
    return { ...first, second_writes: writes.length, second_state_is_equal: isDeepStrictEqual(again, next) };
  },

  async drift() {
    const { cloud, writes, survey } = newCloud();
    const refreshed = await ask("refresh", [state, "cloud"], { cloud });
    const before = { refreshed, refresh_writes: writes.length };
    // A wrong refresh can make apply throw, and is the thing to report.
    if (Object.values(refreshed).some((entry) => cloud.read(entry.id) === null)) return before;
    const next = await ask("apply", [config, refreshed, "cloud", immutable], { cloud });
    return { ...before, ...survey(next), foreign: cloud.read(input.foreign) };
  },

  async race() {
    const { cloud, stored, seen } = await race(false);
    return { ...seen, listed: await ask("orphans", [stored, "cloud"], { cloud }) };
  },

  async locking() {
    const { seen } = await race(true);
    const failures = { swallowed: [], left_locked: [] };
    for (const name of ["backend.read", "cloud.read", "cloud.create", "cloud.update", "backend.write"]) {
      const { rejected, stillLocked } = await runWithOutage(name);
      if (!rejected) failures.swallowed.push(name);
      if (stillLocked) failures.left_locked.push(name);
    }
    return { ...seen, ...failures };
  },
};

async function main() {
  const seen = await steps[given.step]().then(
    (found) => ({ ...found, error: null, inputs_are_unchanged: inputsAreUnchanged }),
    (error) => ({ error: String(error) }),
  );
  // A timer that the module left running must not cost the step.
  child.kill("SIGKILL");
  await ended;
  // The code can reach this program's output through other processes that hold it, but cannot make the seal.
  const outcome = asciiJson(seen);
  const seal = createHash("sha256").update(`${given.key}${outcome}${given.key}`).digest("hex");
  writeFileSync(1, JSON.stringify({ outcome, seal }));
  process.exit(0);
}

main();
