// Saves each line of the marking page as soon as it changes.
"use strict";

/**
 * @typedef {object} MarkFields
 * @property {string} points
 * @property {string} reason
 */

/** How many milliseconds after the last key a line is saved, if it keeps the focus. */
const PAUSE = 800;
const total = document.getElementById("total");

/** @type {(form: HTMLFormElement) => MarkFields} */
const fieldsOf = ({ elements }) => ({ points: elements.points?.value ?? "", reason: elements.reason.value });

/** @type {(form: HTMLFormElement, state: string, text: string) => void} */
function tell(form, state, text) {
  form.dataset.state = state;
  form.querySelector("output").textContent = text;
  form.querySelector("button").hidden = state !== "overtaken" && state !== "unsaved";
}

/** @type {(form: HTMLFormElement) => Promise<void>} */
async function save(form) {
  const now = fieldsOf(form);
  const entry = { submission: total.dataset.submission, step: form.dataset.step, was: JSON.parse(form.dataset.saved), now };
  try {
    const response = await fetch("entry", { method: "POST", body: JSON.stringify(entry), keepalive: true });
    if (!response.ok && response.status !== 409) {
      return tell(form, "unsaved", `Not saved: ${(await response.text()).replace(/^error: /, "")}`);
    }
    const answer = await response.json();
    form.dataset.saved = JSON.stringify(answer.saved);
    if (!response.ok) {
      const theirs = [answer.saved.points, answer.saved.reason].filter(Boolean).join(", ") || "nothing";
      return tell(form, "overtaken", `Not saved. Somebody else has just put this here: ${theirs}`);
    }
    total.textContent = answer.total ?? total.textContent;
    if (JSON.stringify(now) === JSON.stringify(fieldsOf(form))) {
      tell(form, "saved", "Saved");
    }
  } catch {
    tell(form, "unsaved", "Not saved: the server does not answer.");
  }
}

for (const form of document.forms) {
  // One after the other, so that each knows what the last has left.
  let latest = Promise.resolve();
  let timer = 0;
  /** @type {(isInsisted: boolean) => void} Only the button replaces somebody else's mark. */
  const queue = (isInsisted) => {
    clearTimeout(timer);
    latest = latest.then(() => (isInsisted || form.dataset.state === "changed") && save(form));
  };
  form.addEventListener("input", () => {
    if (form.dataset.state !== "overtaken") {
      tell(form, "changed", "");
      clearTimeout(timer);
      timer = setTimeout(queue, PAUSE, false);
    }
  });
  form.addEventListener("change", () => queue(false));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    queue(form.dataset.state === "unsaved");
  });
  form.querySelector("button").addEventListener("click", () => queue(true));
}

addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-state=unsaved], [data-state=overtaken], [data-state=changed]")) {
    event.preventDefault();
  }
});
