// Searches, sorts and filters the grid of learners, and opens the reasons below a row.
"use strict";

const form = document.getElementById("filters");
const grid = document.getElementById("grid");
const fields = form.elements;
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const WORST_FIRST = ["error", "held", "missing", "failed", "blocked", "todo", "passed"];

/**
 * @typedef {object} Learner
 * @property {HTMLTableSectionElement} body
 * @property {DOMStringMap} facts
 * @property {HTMLElement[]} cells One for each step or lab.
 * @property {string} text What a search looks through.
 * @property {Set<string>} opened The columns whose reasons have been asked for.
 */

/** @type {(text: string) => string} Without case and accents. */
const plain = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** @type {Learner[]} */
const learners = [...grid.tBodies].map((body) => ({
  body,
  facts: body.dataset,
  cells: [...body.querySelectorAll("td.cell")],
  text: plain([body.dataset.name, body.dataset.submission].join(" ")),
  opened: new Set(),
}));

/** @type {(learner: Learner) => boolean} With a step and no status, those who did not pass it are meant. */
function hasStatus({ facts, cells }) {
  const [column, status] = [fields.column.value, fields.status.value];
  if (column) {
    const state = status === "held" && facts.status === "held" ? status : cells[column].dataset.state;
    return status ? state === status : state !== "passed";
  }
  const isOfStepsAlone = status === "todo" || status === "blocked";
  return !status || facts.status.split(" ").includes(status) || (isOfStepsAlone && cells.some((cell) => cell.dataset.state === status));
}

/** @type {(learner: Learner) => boolean} */
function isWanted(learner) {
  const { facts, cells, text } = learner;
  const [section, lateness, mistake] = [fields.section.value, fields.lateness.value, fields.mistake.value];
  return (
    plain(fields.search.value).split(/\s+/).every((word) => text.includes(word)) &&
    hasStatus(learner) &&
    (!section || facts.section.split("\n").includes(section)) &&
    (!lateness || (facts.late ? lateness === "late" : lateness === "on-time" && facts.status !== "missing")) &&
    (!mistake || cells.some((cell) => cell.dataset.mistake === mistake))
  );
}

/** @type {(learner: Learner) => void} A filter on a step or a mistake shows that reason by itself. */
function showReasons({ body, cells, opened }) {
  const row = body.querySelector(".reasons");
  const reasons = [...row.querySelectorAll("p")];
  for (const reason of reasons) {
    const column = reason.dataset.column;
    const isAskedFor = column === fields.column.value || cells[column]?.dataset.mistake === fields.mistake.value;
    reason.hidden = !(opened.has(column) || fields.reasons.checked || isAskedFor);
  }
  row.hidden = reasons.every((reason) => reason.hidden);
  for (const button of body.querySelectorAll("button")) {
    const isShown = reasons.some((reason) => reason.dataset.column === button.value && !reason.hidden);
    button.setAttribute("aria-expanded", String(isShown));
  }
}

/** The address holds the filter, so that Back returns to it. */
function remember() {
  const chosen = [...new FormData(form)].filter(([name, value]) => value && !(name === "order" && value === "name"));
  if (chosen.length > 0 || location.hash.includes("=")) {
    history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
  }
}

function recall() {
  for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
    const field = fields.namedItem(name);
    if (field?.type === "checkbox") {
      field.checked = true;
    } else if (field?.type === "search" || [...(field?.options ?? [])].some((option) => option.value === value)) {
      field.value = value;
    }
  }
}

function filter() {
  remember();
  for (const learner of learners) {
    learner.body.hidden = !isWanted(learner);
    showReasons(learner);
  }
  const shown = learners.filter(({ body }) => !body.hidden).length;
  document.getElementById("shown").textContent = `Showing ${shown} of ${learners.length}.`;
}

/** @type {(learner: Learner, order: string) => string | number} An empty text sorts last. */
function sortKey({ facts, cells }, order) {
  const cell = cells[order]?.dataset;
  if (cell) {
    return cell.score && Number(cell.score) + WORST_FIRST.indexOf(cell.state) / 1000;
  }
  if (order === "status") {
    return WORST_FIRST.indexOf(facts.status.split(" ")[0]);
  }
  return order === "score" ? facts.score && Number(facts.score) : facts[order];
}

function sort() {
  remember();
  const order = fields.order.value;
  const direction = fields.descending.checked ? -1 : 1;
  const sorted = learners.toSorted((first, second) => {
    const [a, b] = [sortKey(first, order), sortKey(second, order)];
    if (a === "" || b === "") {
      return Number(a === "") - Number(b === "");
    }
    return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  });
  grid.append(...sorted.map(({ body }) => body));
  for (const button of grid.tHead.querySelectorAll("button")) {
    const way = direction > 0 ? "ascending" : "descending";
    button.parentElement.setAttribute("aria-sort", button.value === order ? way : "none");
  }
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => (target === fields.order || target === fields.descending ? sort() : filter()));
// The fields are cleared only after the event.
form.addEventListener("reset", () => setTimeout(() => [sort, filter].forEach((update) => update())));

for (const button of grid.tHead.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    fields.descending.checked = fields.order.value === button.value && !fields.descending.checked;
    fields.order.value = button.value;
    sort();
  });
}

for (const learner of learners) {
  learner.body.addEventListener("click", ({ target }) => {
    const column = target.closest("button")?.value;
    if (column) {
      if (!learner.opened.delete(column)) {
        learner.opened.add(column);
      }
      showReasons(learner);
    }
  });
}

for (const button of document.querySelectorAll("#mistakes button")) {
  button.addEventListener("click", () => {
    form.reset();
    fields.mistake.value = button.value;
    filter();
    document.getElementById("learners").focus();
  });
}

form.hidden = false;
recall();
sort();
filter();
