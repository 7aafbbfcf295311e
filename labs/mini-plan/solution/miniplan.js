"use strict";

function keysOf(...objects) {
  return Object.keys(Object.assign({}, ...objects)).sort();
}

function plan(config, state, immutable) {
  return keysOf(config, state).flatMap((name) => {
    if (!state[name]) return [{ action: "create", name, changed: [] }];
    if (!config[name]) return [{ action: "destroy", name, changed: [] }];
    const [wanted, held] = [config[name], state[name].attrs];
    const changed = keysOf(wanted, held).filter(
      (key) => JSON.stringify(wanted[key]) !== JSON.stringify(held[key]),
    );
    if (changed.length === 0) return [];
    const mustReplace = changed.some((key) => immutable.includes(key));
    return [{ action: mustReplace ? "replace" : "update", name, changed }];
  });
}

function apply(config, state, cloud, immutable) {
  todo("apply");
}

function refresh(state, cloud) {
  todo("refresh");
}

function orphans(state, cloud) {
  todo("orphans");
}

async function run(config, backend, cloud, immutable, { lock }) {
  todo("run");
}

function todo(name) {
  throw new Error(`${name} is not written yet`);
}

module.exports = { plan, apply, refresh, orphans, run };
