// Draws one case from a seed, and prints its input and its right outcome. No learner's code runs here.
"use strict";
const { createHash, randomUUID } = require("node:crypto");

const [step, seed] = process.argv.slice(2);
let drawn = 0;
const hex = () => createHash("sha256").update(`${seed} ${step} ${drawn++}`).digest("hex");
const word = () => "ghjkmnpqrstuvwxz"[parseInt(hex()[0], 16)] + hex().slice(0, 6);
const words = (count) => Array.from({ length: count }, word);
const number = () => 1 + parseInt(hex().slice(0, 3), 16);
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));

// In falling order, so that code which does not sort is never right by luck.
const falling = (object) => Object.fromEntries(Object.entries(object).sort(([a], [b]) => (a < b ? 1 : -1)));

// A capital comes first in the default sort, and not in localeCompare's.
const capital = () => `Z${word()}`;

const [fixed, alsoFixed, size, list, flag] = [capital(), ...words(4)];
const immutable = [fixed, alsoFixed];
const attrs = () => ({ [fixed]: word(), [size]: number() });
const stateOf = (config) => mapValues(config, (held) => ({ id: word(), attrs: held }));
const converged = (names) => Object.fromEntries(names.map((name) => [name, attrs()]));

/** One resource for each way to differ. */
function differing() {
  const changing = (action, changed, before, after) => {
    const base = attrs();
    return { action, changed, before: { ...base, ...before }, after: { ...base, ...after } };
  };
  const [a, b] = words(2);
  return [
    { action: "create", changed: [], after: attrs(), name: capital() },
    { action: "destroy", changed: [], before: attrs() },
    changing(null, [], { [list]: [a, b] }, { [list]: [a, b] }),
    changing(null, [], { [size]: 0, [flag]: false, [list]: "" }, { [size]: 0, [flag]: false, [list]: "" }),
    changing("update", [size], { [size]: 0 }, {}),
    changing("update", [list], { [list]: [a, b] }, { [list]: [b, a] }),
    changing("update", [list], { [list]: [a] }, { [list]: [a, b] }),
    changing("update", [list], { [list]: [a, b] }, { [list]: [a] }),
    changing("update", [list], { [list]: [`${a},${b}`] }, { [list]: [a, b] }),
    changing("update", [flag], { [flag]: false }, {}),
    changing("update", [flag], { [flag]: 1 }, { [flag]: "1" }),
    changing("replace", [alsoFixed], {}, { [alsoFixed]: 0 }),
    changing("replace", [alsoFixed], { [alsoFixed]: word() }, {}),
    changing("replace", [fixed, size].sort(), {}, { [fixed]: word(), [size]: -1 }),
  ].map((resource) => ({ name: word(), ...resource }));
}

function planned() {
  const resources = differing().sort((a, b) => (a.name < b.name ? -1 : 1));
  const side = (key) => falling(Object.fromEntries(resources.filter((r) => r[key]).map((r) => [r.name, falling(r[key])])));
  const [config, state] = [side("after"), stateOf(side("before"))];
  // Key order must not count as a change.
  const same = resources.find((r) => !r.action).name;
  state[same].attrs = Object.fromEntries(Object.entries(state[same].attrs).reverse());
  const steps = resources.filter((r) => r.action).map(({ action, name, changed }) => ({ action, name, changed }));
  const named = (...actions) => steps.filter((s) => actions.includes(s.action)).map((s) => s.name);
  const right = {
    config,
    steps,
    actions: Object.fromEntries(steps.map((s) => [s.name, s.action])),
    new_ids: named("create", "replace"),
    writes: {
      create: named("create", "replace").length,
      update: named("update").length,
      destroy: named("destroy", "replace").length,
    },
  };
  return { input: { config, state }, right };
}

function drift() {
  const [edited, moved, stripped, gone, same] = words(5);
  const config = converged([edited, moved, stripped, gone, same]);
  const state = stateOf(config);
  const refreshed = structuredClone(state);
  refreshed[edited].attrs[size] += 1;
  Object.assign(refreshed[moved].attrs, { [fixed]: word(), [list]: words(2) });
  delete refreshed[stripped].attrs[size];
  delete refreshed[gone];
  const foreign = { id: word(), attrs: attrs() };
  return {
    input: { config, state, objects: [...Object.values(refreshed), foreign], foreign: foreign.id },
    right: { config, refreshed, foreign: foreign.attrs },
  };
}

function race() {
  const existing = converged(words(3));
  const state = stateOf(existing);
  const objects = structuredClone(Object.values(state));
  objects[0].attrs[size] += 1;
  const added = 2 + (number() % 5);
  const config = { ...existing, ...converged(words(added)) };
  return { input: { config, state, objects }, right: { config, added } };
}

const { input, right } = { plan: planned, apply: planned, drift, race, locking: race }[step]();
// The input stays text, so that its keys keep their order.
const text = JSON.stringify({ objects: Object.values(input.state), immutable, ...input });
// The key seals the driver's outcome. It is not from the seed, which a search could find from the input.
console.log(JSON.stringify({ input: text, right, key: randomUUID() }));
