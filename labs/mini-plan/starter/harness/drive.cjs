// Runs the miniplan.js of the current folder on the case from standard input, and saves what it did in a file.
// It judges nothing: lab.toml does.
"use strict";
const { randomUUID } = require("node:crypto");
const { readFileSync, writeFileSync } = require("node:fs");
const { resolve: absolute } = require("node:path");
const { isDeepStrictEqual } = require("node:util");

const text = readFileSync(0, "utf8");
const input = JSON.parse(text);
const { config, state, immutable } = input;
const copy = (value) => JSON.parse(JSON.stringify(value) ?? "null");
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));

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

function newBackend() {
  const later = (value) => new Promise((resolve) => setTimeout(resolve, 1, value));
  const store = { state: copy(state), calls: [], queue: [] };
  const called = (name, value) => {
    store.calls.push(name);
    return later(value);
  };
  // The first in the queue holds the lock.
  const grant = () => store.queue[0]?.(called("lock"));
  const backend = {
    read: () => called("read", copy(store.state)),
    write(next) {
      store.state = copy(next);
      // Logged when it has ended, so that an unlock which does not wait for it comes first.
      return later().then(() => void store.calls.push("write"));
    },
    lock: () => new Promise((resolve) => store.queue.push(resolve) === 1 && grant()),
    unlock() {
      const done = called("unlock");
      store.queue.shift();
      grant();
      return done;
    },
  };
  return { backend, store };
}

async function race(learner, lock) {
  const [{ cloud, survey }, { backend, store }] = [newCloud(), newBackend()];
  await Promise.all([1, 2].map(() => learner.run(config, backend, cloud, immutable, { lock })));
  return { cloud, stored: store.state, seen: { ...survey(store.state), calls: store.calls } };
}

/** A run with the lock, in which the method of this name fails. */
async function runWithOutage(learner, name) {
  const outage = new Error(`${name} is down`);
  const { backend, store } = newBackend();
  const { cloud } = newCloud();
  // A call that the run does not wait for must not end the program when it fails.
  process.on("unhandledRejection", () => {});
  const [owner, method] = name.split(".");
  if (owner === "backend") {
    backend[method] = () => Promise.reject(outage);
  } else {
    cloud[method] = () => {
      throw outage;
    };
  }
  const run = learner.run(config, backend, cloud, immutable, { lock: true });
  const rejected = await run.then(() => false, (error) => error === outage);
  return { rejected, stillLocked: store.queue.length > 0 };
}

const steps = {
  plan(learner) {
    const found = learner.plan(config, state, immutable);
    const actions = Object.fromEntries(found.map((step) => [step.name, step.action]));
    return { steps: found, actions, of_nothing: copy(learner.plan({}, {}, [])) };
  },

  apply(learner) {
    const { cloud, writes, survey } = newCloud();
    const next = copy(learner.apply(config, state, cloud, immutable));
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
    const again = copy(learner.apply(config, copy(next), cloud, immutable));
    return { ...first, second_writes: writes.length, second_state_is_equal: isDeepStrictEqual(again, next) };
  },

  drift(learner) {
    const { cloud, writes, survey } = newCloud();
    const refreshed = copy(learner.refresh(state, cloud));
    const before = { refreshed, refresh_writes: writes.length };
    // A wrong refresh can make apply throw, and is the thing to report.
    if (Object.values(refreshed).some((entry) => cloud.read(entry.id) === null)) return before;
    const next = learner.apply(config, copy(refreshed), cloud, immutable);
    return { ...before, ...survey(next), foreign: cloud.read(input.foreign) };
  },

  async race(learner) {
    const { cloud, stored, seen } = await race(learner, false);
    return { ...seen, listed: copy(learner.orphans(stored, cloud)) };
  },

  async locking(learner) {
    const { seen } = await race(learner, true);
    const failures = { swallowed: [], left_locked: [] };
    for (const name of ["backend.read", "cloud.create", "backend.write"]) {
      const { rejected, stillLocked } = await runWithOutage(learner, name);
      if (!rejected) failures.swallowed.push(name);
      if (stillLocked) failures.left_locked.push(name);
    }
    return { ...seen, ...failures };
  },
};

async function main() {
  const [step, file, exit] = [process.argv[2], absolute(process.argv[3]), process.exit];
  let outcome;
  try {
    const seen = await steps[step](require(absolute("miniplan.js")));
    const given = JSON.parse(text);
    const inputs_are_unchanged = isDeepStrictEqual([config, state], [given.config, given.state]);
    outcome = JSON.stringify({ ...seen, error: null, inputs_are_unchanged });
  } catch (error) {
    const place = /([^/\\(\s]+\.js:\d+)/.exec(error?.stack)?.[1];
    outcome = JSON.stringify({ error: place ? `${error} (${place})` : String(error) });
  }
  writeFileSync(file, outcome);
  // A timer that the module left running must not cost the step.
  exit(0);
}

main();
