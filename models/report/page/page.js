// Steps through a trace. Whatever comes from the trace enters the page as a text node.
"use strict";

const byId = (id) => document.getElementById(id);
const [trace, view] = JSON.parse(byId("data").textContent);
const events = trace.events;
const phaseTitles = {
  setup: "Setup",
  explored: "The threads start",
  closing: "Closing: the pool is shut down",
};

let shown = []; // The indices of the events that have a row.
let threads = [];
// Those of the short view come first, so that "All steps" only adds lanes, at the right.
const lanes = [...new Set([...view.eventful, ...events.keys()].map((i) => events[i].thread))];
const preemptions = [...events.keys()].filter((index) => events[index].preempts);
let addressTimer;
const mostRows = 1000; // A longer trace has rows only around the current step.
let first = 0; // Where in `shown` the rows start.
let rows = [];
let position = 0; // In `shown`.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function inLane(node, lane) {
  node.style.setProperty("--lane", lane);
  node.style.setProperty("--hue", [212, 150, 38, 280, 185, 85, 320][lane % 7]);
  return node;
}

// The checker sets names in backquotes.
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? element("code", "", part) : part));
}

function placeOf(event) {
  return event.file ? `${event.file.split("/").pop()}:${event.line}` : "";
}

function preemptionOf(event) {
  return event.preempted ? `preempts ${event.preempted}` : "counts as a preemption";
}

function rowOf(at) {
  const index = shown[at];
  const event = events[index];
  const lane = threads.indexOf(event.thread);
  const box = inLane(element("span", "event", ...prose(event.text)), lane);
  box.prepend(element("span", "who", event.thread));
  if (event.preempts) box.append(" ", element("small", "preempts", preemptionOf(event)));
  const link = element("a", "", index + 1);
  link.href = `#step-${index + 1}`;
  const row = element("tr", "step", element("td", "number", link));
  threads.forEach((_, i) => row.append(i === lane ? element("td", "", box) : element("td", "gap")));
  row.append(element("td", "place", placeOf(event)));
  row.classList.toggle("repeats", event.repeats === true);
  if (index === events.length - 1) {
    row.classList.add("violation");
    box.append(element("b", "", `\u2715 ${trace.property}`));
  }
  row.addEventListener("click", () => go(at));
  return row;
}

// Goes to that event, or to the next that has a row.
function layOut(current) {
  shown = byId("all").checked ? [...events.keys()] : view.eventful;
  threads = lanes.slice(0, new Set(shown.map((index) => events[index].thread)).size);
  byId("threads").replaceChildren(
    element("th", "number", "step"),
    ...threads.map((name, lane) => inLane(element("th", "lane", name), lane)),
    element("th", "place", "source"),
  );
  rows = [];
  byId("slider").max = shown.length - 1;
  go(shown.findIndex((index) => index >= current));
}

function makeRowsAround(middle) {
  first = Math.max(0, Math.min(shown.length - mostRows, middle - mostRows / 2));
  rows = shown.slice(first, first + mostRows).map((_, i) => rowOf(first + i));
  const table = byId("rows");
  const addTitle = (text) => {
    const title = element("td", "", text);
    title.colSpan = threads.length + 2;
    table.append(element("tr", "phase", title));
  };
  table.replaceChildren();
  if (first > 0) addTitle("The slider reaches the earlier steps");
  let phase = "explored";
  let repeats = false;
  rows.forEach((row, i) => {
    const event = events[shown[first + i]];
    if (event.phase !== phase) addTitle(phaseTitles[event.phase]);
    if (event.repeats && !repeats) addTitle("From here, the steps repeat for ever");
    ({ phase, repeats } = event);
    table.append(row);
  });
  if (first + rows.length < shown.length) addTitle("The slider reaches the later steps");
}

function showState(event, previous) {
  const before = new Map(previous?.state ?? event.state);
  byId("state").replaceChildren(
    ...event.state.map(([name, value]) => {
      const parts = (value || "none").split("; ").map((part) => element("div", "", part));
      const change = before.get(name) === value ? "" : "changed";
      return element("div", "", element("dt", "", name), element("dd", change, ...parts));
    }),
  );
}

function showSource(event) {
  byId("place").textContent = placeOf(event) || "This step has no line of source.";
  byId("source").replaceChildren();
  for (let line = event.line - 2; line <= event.line + 2; line++) {
    const text = trace.sources[placeOf({ file: event.file, line })];
    if (text === undefined) continue;
    byId("source").append(element(line === event.line ? "mark" : "div", "", `${line}  ${text}`));
  }
}

function go(at) {
  if (shown.length === 0) return;
  rows[position - first]?.removeAttribute("aria-current");
  position = Math.max(0, Math.min(shown.length - 1, at));
  if (!rows[position - first]) makeRowsAround(position);
  rows[position - first].setAttribute("aria-current", "step");

  const index = shown[position];
  const event = events[index];
  byId("slider").value = position;
  byId("position").textContent = `step ${index + 1} of ${events.length}`;
  byId("back").disabled = position === 0;
  byId("forward").disabled = position === shown.length - 1;
  byId("step").replaceChildren(element("b", "", event.thread), ": ", ...prose(event.text));
  if (event.preempts) byId("step").append(` (${preemptionOf(event)})`);
  showSource(event);
  showState(event, events[position > 0 ? shown[position - 1] : index - 1]);
  // Last, because on a phone the state takes its room from the rows.
  for (const node of [rows[position - first], rows[position - first].querySelector(".event")]) {
    node.scrollIntoView({ block: "nearest" });
  }

  // Browsers limit how often the address may change, and a held key would pass that.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#step-${index + 1}`), 300);
}

function goToNextPreemption() {
  const next = preemptions.find((index) => index > shown[position]) ?? preemptions[0];
  if (next !== undefined) go(shown.indexOf(next));
}

// A link may lead to a step that the short view folds away.
function followAddress() {
  const index = Number(/^#step-(\d+)$/.exec(location.hash)?.[1]) - 1;
  if (events[index] && !view.eventful.includes(index)) byId("all").checked = true;
  layOut(events[index] ? index : 0);
}

function showFinding() {
  const { finding } = view;
  if (!finding) {
    const words = trace.program ? "" : "It matches no known finding.";
    byId("finding").replaceWith(element("p", "", words));
    return;
  }
  byId("finding-title").append("Finding ", element("code", "", finding.id), ", and its workaround");
  byId("finding-text").append(
    element("p", "", ...prose(`${finding.effect}.`)),
    element("p", "", element("b", "", "When: "), ...prose(finding.condition)),
    element("p", "", element("b", "", "Workaround: "), ...prose(finding.workaround)),
  );
}

document.addEventListener("keydown", (press) => {
  if (press.altKey || press.ctrlKey || press.metaKey) return;
  if (press.key.toLowerCase() === "p") goToNextPreemption();
  const target = {
    ArrowLeft: position - 1,
    ArrowUp: position - 1,
    ArrowRight: position + 1,
    ArrowDown: position + 1,
    Home: 0,
    End: Infinity,
  }[press.key];
  if (target === undefined) return;
  press.preventDefault();
  go(target);
});
byId("back").addEventListener("click", () => go(position - 1));
byId("forward").addEventListener("click", () => go(position + 1));
byId("verdict").addEventListener("click", () => go(Infinity));
byId("slider").addEventListener("input", () => go(byId("slider").valueAsNumber));
byId("preemption").addEventListener("click", goToNextPreemption);
byId("all").addEventListener("change", () => layOut(shown[position] ?? 0));
window.addEventListener("hashchange", followAddress);

document.title = byId("title").textContent = `${trace.name} on ${view.variant}`;
byId("description").textContent =
  `${trace.preemptions} preemption${trace.preemptions === 1 ? "" : "s"}. ` +
  "Step with the arrow keys; P goes to the next preemption, and End to the violation.";
byId("verdict").append(element("b", "", `${trace.property} is violated: `), ...prose(trace.message));
byId("scenario").textContent = trace.scenario;
if (trace.program) {
  byId("state-title").remove();
  byId("scenario-title").textContent = "Sources and flags";
}
byId("outcome").textContent = view.outcome;
byId("preemption").disabled = preemptions.length === 0;
if (view.up) byId("up").href = view.up;
else byId("up").remove();
showFinding();
followAddress();
