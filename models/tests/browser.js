// What the scripts of page_test.cpp can call. Each page is opened in a frame of this one, which
// gives it a size and a colour scheme.
"use strict";

const said = [];
let page; // The window of the latest.

const loaded = (frame) => new Promise((done) => (frame.onload = done));
const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const all = (selector) => [...page.document.querySelectorAll(selector)];
const one = (selector) => page.document.querySelector(selector);
const say = (selector) => said.push(all(selector).map((node) => node.innerText).join(","));
const press = (key) => page.document.dispatchEvent(new KeyboardEvent("keydown", { key }));

async function visit(address, width = 1200, scheme = "light") {
  const frame = document.createElement("iframe");
  frame.style = `width: ${width}px; height: 700px; border: 0; color-scheme: ${scheme}`;
  frame.src = address;
  document.body.replaceChildren(frame);
  await loaded(frame);
  page = frame.contentWindow;
}

async function follow(selector) {
  one(selector).click();
  await loaded(page.frameElement);
}

// Whether a reader sees its middle, with no scrolling.
function isInSight(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  return node.contains(page.document.elementFromPoint(x + width / 2, y + height / 2));
}

const channelsOf = (colour) => colour.match(/[\d.]+/g).map(Number);

function luminanceOf(channels) {
  const [red, green, blue] = channels
    .map((channel) => channel / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

// As WCAG 2 defines it.
function contrastOf(node) {
  const styles = [];
  for (let at = node; at; at = at.parentElement) styles.push(page.getComputedStyle(at));
  const fill = styles.map((style) => channelsOf(style.backgroundColor)).find((rgb) => rgb[3] !== 0);
  const opacity = styles.reduce((product, style) => product * style.opacity, 1);
  const ink = channelsOf(styles[0].color).map((own, i) => opacity * own + (1 - opacity) * fill[i]);
  const [dark, light] = [luminanceOf(ink), luminanceOf(fill)].sort((a, b) => a - b);
  return (light + 0.05) / (dark + 0.05);
}

function sayFaintText() {
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeValue?.trim());
  const faint = all("body :not(script, noscript, :disabled)").filter(
    (node) => hasText(node) && contrastOf(node) < 4.5,
  );
  said.push(`faint: ${faint.map((node) => node.textContent).join(",")}`);
}

function report(script) {
  script()
    .catch((error) => said.push(error))
    .then(() => (document.documentElement.textContent = said.join("|")));
}
