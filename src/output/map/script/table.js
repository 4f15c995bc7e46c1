// The view of everyone as a table that can be sorted.
import { communityName } from "./circle.js";
import { byId, keyed, make, makeTable, outsideLink, refill } from "./dom.js";
import { isListedIn, personColumns } from "./lists.js";
import { formatNumber, timeAgo } from "./words.js";

const PEOPLE_AT_ONCE = 200;

/**
 * What each column is sorted by. A first click puts the least first.
 * @type {Record<string, (person: Person) => string | number>}
 */
const SORT_KEYS = {
  Name: (person) => person.name,
  "Home page": (person) => person.pages[0].replace(/^https?:\/\/(www\.)?/, ""),
  Hops: (person) => person.hops ?? Number.MAX_SAFE_INTEGER,
  "Listed by": (person) => -person.listed,
  "Last post": (person) => -Date.parse(person.lastPost ?? "1970"),
  Community: (person) => person.community,
  Status: (person) => person.status,
};
/** Their keys are negative, so that the most and the latest come first. */
const FALLING = ["Listed by", "Last post"];
const collator = new Intl.Collator(undefined, { numeric: true });

let order = { title: "Hops", isReversed: false };
let peopleInTable = PEOPLE_AT_ONCE;

/** @param {Person} one @param {Person} other */
function compareInOrder(one, other) {
  const [first, second] = [one, other].map(SORT_KEYS[order.title]);
  const difference = typeof first === "number" ? first - Number(second) : collator.compare(first, String(second));
  return order.isReversed ? -difference : difference;
}

/** @param {Scene} scene */
export function showTable(scene) {
  const view = byId("table", HTMLElement);
  const { circle, selected } = scene;
  const { people } = circle;
  const places = [...people.keys()].filter(isListedIn(scene));
  const rows = places.sort((one, other) => compareInOrder(people[one], people[other])).map((person) => ({ person }));

  /** @param {string} title @returns {Pick<Column<never>, "title" | "sorted">} */
  const heading = (title) => {
    const onclick = () => {
      order = { title, isReversed: order.title === title && !order.isReversed };
      peopleInTable = PEOPLE_AT_ONCE;
      showTable(scene);
      view.scrollTop = 0;
    };
    const direction = order.isReversed === FALLING.includes(title) ? "ascending" : "descending";
    return { title: keyed(title, make("button", { className: "plain", onclick }, title)), sorted: order.title === title ? direction : undefined };
  };
  /** @param {string} title @param {(person: Person) => string | Node} cell @returns {Column<{ person: number }>} */
  const column = (title, cell, isWide = true) => ({ ...heading(title), cell: (row) => cell(people[row.person]), isWide });
  const [tick, name] = personColumns(circle, rows);
  const columns = [
    tick,
    { ...name, ...heading("Name") },
    column("Home page", (person) => outsideLink(person.pages[0])),
    column("Hops", (person) => String(person.hops ?? "–"), false),
    column("Listed by", (person) => formatNumber(person.listed), false),
    column("Last post", (person) => (person.lastPost ? timeAgo(person.lastPost) : "")),
    column("Community", (person) => communityName(circle, person.community)),
    column("Status", (person) => person.status),
  ];

  const showMore = () => {
    peopleInTable *= 2;
    showTable(scene);
  };
  const left = rows.length - peopleInTable;
  const more = left > 0 ? [keyed("more", make("button", { onclick: showMore }, `Show more of the ${formatNumber(left)} others`))] : [];
  refill(view, [makeTable(columns, rows.slice(0, peopleInTable), (row) => row.person === selected), ...more]);
}
