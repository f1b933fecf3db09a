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

function rowOf(at) {
  const index = shown[at];
  const event = events[index];
  const lane = threads.indexOf(event.thread);
  const box = inLane(element("span", "event", ...prose(event.text)), lane);
  const sinceLastRow = events.slice(at > 0 ? shown[at - 1] + 1 : 0, index + 1);
  if (sinceLastRow.some((step) => step.preempts && step.thread === event.thread)) {
    box.append(element("small", "", "preempts"));
  }
  const row = element("tr", "step", element("td", "number", index + 1));
  threads.forEach((_, i) => row.append(element("td", "", i === lane ? box : "")));
  row.append(element("td", "place", placeOf(event)));
  if (index === events.length - 1) {
    row.classList.add("violation");
    box.append(element("b", "", `\u2715 ${trace.property}`));
  }
  row.addEventListener("click", () => go(at));
  return row;
}

function layOut() {
  const current = shown[position] ?? 0;
  shown = byId("all").checked ? [...events.keys()] : view.eventful;
  threads = [...new Set(shown.map((index) => events[index].thread))];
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
  rows.forEach((row, i) => {
    if (events[shown[first + i]].phase !== phase) {
      phase = events[shown[first + i]].phase;
      addTitle(phaseTitles[phase]);
    }
    table.append(row);
  });
  if (first + rows.length < shown.length) addTitle("The slider reaches the later steps");
}

function showState(event, previous) {
  const before = new Map(previous?.state ?? event.state);
  byId("state").replaceChildren(
    ...event.state.flatMap(([name, value]) => [
      element("dt", "", name),
      element(
        "dd",
        before.get(name) === value ? "" : "changed",
        ...(value || "none").split("; ").map((part) => element("div", "", part)),
      ),
    ]),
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
  rows[position - first].scrollIntoView({ block: "nearest" });

  const index = shown[position];
  const event = events[index];
  byId("slider").value = position;
  byId("position").textContent = `step ${index + 1} of ${events.length}`;
  byId("back").disabled = position === 0;
  byId("forward").disabled = position === shown.length - 1;
  byId("step").replaceChildren(element("b", "", event.thread), ": ", ...prose(event.text));
  showSource(event);
  showState(event, events[position > 0 ? shown[position - 1] : index - 1]);
}

document.addEventListener("keydown", (press) => {
  const target = {
    ArrowLeft: position - 1,
    ArrowUp: position - 1,
    ArrowRight: position + 1,
    ArrowDown: position + 1,
    Home: 0,
    End: Infinity,
  }[press.key];
  if (target === undefined || press.altKey || press.ctrlKey || press.metaKey) return;
  press.preventDefault();
  go(target);
});
byId("back").addEventListener("click", () => go(position - 1));
byId("forward").addEventListener("click", () => go(position + 1));
byId("verdict").addEventListener("click", () => go(Infinity));
byId("slider").addEventListener("input", () => go(byId("slider").valueAsNumber));
byId("all").addEventListener("change", layOut);

document.title = byId("title").textContent = `${trace.name} on ${view.variant}`;
byId("description").textContent =
  `${trace.preemptions} preemption${trace.preemptions === 1 ? "" : "s"}. ` +
  "Step with the arrow keys; End goes to the violation.";
byId("verdict").append(element("b", "", `${trace.property} is violated: `), ...prose(trace.message));
byId("scenario").textContent = trace.scenario;
if (trace.program) {
  byId("state-title").remove();
  byId("scenario-title").textContent = "Sources and flags";
}
byId("outcome").textContent = view.outcome;
layOut();
