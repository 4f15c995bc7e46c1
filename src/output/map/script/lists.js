// The views of suggestions and of link health.
import { personButton } from "./details.js";
import { byId, make, makeTable, outsideLink, refill } from "./dom.js";
import { tickBox } from "./ticks.js";
import { formatCount, someOf, timeAgo } from "./words.js";

/**
 * Whether the filters and the search leave each person.
 * @param {Scene} scene
 */
export function isListedIn({ filtered, matches }) {
  const matching = matches && new Set(matches);
  return (/** @type {number} */ person) => filtered.isShown[person] && (!matching || matching.has(person));
}

/**
 * The columns that every table of people starts with.
 * @template {{ person: number }} Row
 * @param {Circle} circle @param {Row[]} rows @param {string | Node} title
 * @returns {Column<Row>[]}
 */
export function personColumns({ people }, rows, title = "Name") {
  return [
    {
      title: tickBox(rows.map((row) => people[row.person]), "everyone here"),
      cell: (row) => tickBox([people[row.person]], people[row.person].name),
    },
    { title, cell: (row) => personButton(people[row.person]) },
  ];
}

/** @param {(string | null | false)[]} facts */
function joinedFacts(facts) {
  return facts.filter(Boolean).join("; ");
}

/** @param {Scene} scene */
export function showSuggestions(scene) {
  const { circle, selected } = scene;
  const isListed = isListedIn(scene);
  const rows = circle.suggestions.filter((row) => isListed(row.person));
  const you = circle.people[1]?.hops === 0 ? "a seed" : "you";
  /** @param {Data["suggestions"][number]} row */
  const reason = ({ person, listedBy, linksBack }) => {
    const { listed, lastPost } = circle.people[person];
    const listers = someOf(listedBy.map((lister) => circle.people[lister].name), listed);
    return joinedFacts([`listed by ${listers}`, linksBack && `links to ${you}`, lastPost && `posted ${timeAgo(lastPost)}`]);
  };
  /** @type {Column<Data["suggestions"][number]>[]} */
  const columns = [
    ...personColumns(circle, rows),
    { title: "Home page", cell: (row) => outsideLink(circle.people[row.person].pages[0]), isWide: true },
    { title: "Why", cell: reason },
  ];
  const intro = circle.suggestions.length
    ? "People who are new to you and alive, best first. Tick some to download their feeds."
    : "Nobody on this page is new to you. Suggestions come from your friends' lists, so they need people at 2 hops.";
  refill(byId("suggestions", HTMLElement), [make("p", {}, intro), makeTable(columns, rows, (row) => row.person === selected)]);
}

/** @param {Scene} scene */
export function showHealth(scene) {
  const { circle, selected } = scene;
  const isListed = isListedIn(scene);
  const rows = circle.health.filter((row) => isListed(row.person));
  /** @param {LinkHealth} link */
  const detail = ({ person, movedTo, cause, lastSeen }) => {
    const { lastPost } = circle.people[person];
    return joinedFacts([movedTo && `now at ${movedTo}`, cause, lastSeen && `last seen ${timeAgo(lastSeen)}`, lastPost && `posted ${timeAgo(lastPost)}`]);
  };
  /** @type {Column<LinkHealth>[]} */
  const columns = [
    ...personColumns(circle, rows),
    { title: "State", cell: (row) => make("span", { className: row.state }, row.state) },
    { title: "Link", cell: (row) => outsideLink(row.url), isWide: true },
    { title: "Links back", cell: (row) => (row.linksBack === null ? "?" : row.linksBack ? "yes" : "no"), isWide: true },
    { title: "Detail", cell: detail },
  ];
  const counts = [...Map.groupBy(rows, (row) => row.state)].map(([state, links]) => `${links.length} ${state}`);
  const intro = rows.length ? `${formatCount(rows.length, "link")} of yours, the worst first: ${counts.join(", ")}.` : "No link of yours is to be shown.";
  refill(byId("health", HTMLElement), [make("p", {}, intro), makeTable(columns, rows, (row) => row.person === selected)]);
}
