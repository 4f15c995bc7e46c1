// The people whom the user has ticked, and their feeds as OPML.
import { byId, keyed, make, saveFile } from "./dom.js";
import { formatCount } from "./words.js";

/**
 * By feed, which outlasts a change of the circle.
 * @type {Map<string, Person>}
 */
const ticked = new Map();

/** @param {() => void} redraw */
export function setUpTicks(redraw) {
  addEventListener("ticks", () => {
    byId("ticked", HTMLElement).hidden = ticked.size === 0;
    byId("ticked-count", HTMLElement).textContent = `${formatCount(ticked.size, "person")} ticked`;
    redraw();
  });
  byId("untick", HTMLElement).onclick = () => setTicked([...ticked.values()], false);
  byId("download", HTMLElement).onclick = () => saveFile("feeds.opml", "text/x-opml", asOpml([...ticked.values()]));
}

/** @param {Person[]} people @param {boolean} isTicked */
function setTicked(people, isTicked) {
  for (const person of people) {
    if (person.feed && isTicked) ticked.set(person.feed, person);
    else if (person.feed) ticked.delete(person.feed);
  }
  dispatchEvent(new Event("ticks"));
}

/**
 * One box for all these people. Those with no feed cannot be ticked.
 * @param {Person[]} people @param {string} label
 */
export function tickBox(people, label) {
  const feeds = people.flatMap((person) => person.feed ?? []);
  const box = make("input", { type: "checkbox", ariaLabel: `Tick ${label}`, disabled: feeds.length === 0 });
  box.checked = feeds.length > 0 && feeds.every((feed) => ticked.has(feed));
  box.title = box.disabled ? "No feed is known" : "";
  box.onchange = () => setTicked(people, box.checked);
  return keyed(`tick ${people.length === 1 ? people[0].pages[0] : label}`, box);
}

/** @param {Person[]} people */
function asOpml(people) {
  const escaped = (/** @type {string} */ text) =>
    text.replace(/[\p{Cc}\ufffe\uffff]/gu, " ").replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const outlines = people.map(
    ({ name, feed, pages }) =>
      `<outline type="rss" text="${escaped(name)}" xmlUrl="${escaped(feed ?? "")}" htmlUrl="${escaped(pages[0])}"/>\n`,
  );
  const head = '<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n<head><title>Feeds</title></head>';
  return `${head}\n<body>\n${outlines.join("")}</body>\n</opml>\n`;
}
