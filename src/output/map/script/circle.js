// The circle with its indexes, and what the filters leave of it.
import { isolated } from "./words.js";

/** The names of the kinds of link. Every other tie is an XFN value. */
export const KINDS = new Map([
  ["xfn", "XFN"],
  ["foaf", "FOAF"],
  ["opml", "OPML"],
  ["blogroll", "Blogroll"],
  ["follow", "Follows"],
  ["vouch", "Vouches"],
]);

/** Letters that do not come apart into a plain letter and a mark. */
const PLAIN_LETTERS = new Map(Object.entries({ ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", æ: "ae", œ: "oe", ß: "ss", þ: "th" }));

/** @param {string} tie */
export function kindOf(tie) {
  return KINDS.has(tie) ? tie : "xfn";
}

/** @param {string} text */
export function folded(text) {
  const unmarked = text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
  return unmarked.replace(/[øłđðıæœßþ]/g, (letter) => PLAIN_LETTERS.get(letter) ?? letter);
}

/**
 * The same for the usual spellings of one page.
 * @param {string} url
 */
export function keyOf(url) {
  return url.toLowerCase().replace(/^(https?:\/\/)?(www\.)?/, "").replace(/#.*/, "").replace(/\/(index\.(html?|php))?$/, "");
}

/** @param {Data} data @returns {Circle} */
export function indexCircle(data) {
  const circle = /** @type {Circle} */ ({ ...data, owners: new Map() });
  // Communities are laid out for a wide screen.
  if (innerHeight > innerWidth) {
    for (const person of data.people) person.at.communities.reverse();
    for (const community of data.communities) community.centre.reverse();
  }
  circle.linksFrom = data.people.map(() => []);
  circle.linksTo = data.people.map(() => []);
  for (const link of data.links) {
    circle.linksFrom[link[0]].push(link);
    circle.linksTo[link[1]].push(link);
  }
  circle.searchTexts = data.people.map((person, place) => {
    const keys = [...person.pages, ...person.oldAddresses].map(keyOf);
    for (const key of keys) circle.owners.set(key, place);
    return [folded(person.name), ...keys].join("\n");
  });
  return circle;
}

/**
 * Walks outward from the seeds, over the kinds of link that are on.
 * @param {Circle} circle @param {Route} route @returns {Filtered}
 */
export function applyFilters(circle, route) {
  const { people } = circle;
  const areTiesOn = circle.ties.map((ties) => ties.some((tie) => !route.off.includes(kindOf(tie))));
  /** @type {(number | null)[]} */
  const before = people.map(() => null);
  const hops = people.map((person) => (person.parent === null ? (person.hops ?? Number.MAX_SAFE_INTEGER) : Infinity));
  const queue = [...people.keys()].filter((place) => hops[place] < Infinity);
  for (const from of queue) {
    for (const [, to, ties] of circle.linksFrom[from]) {
      if (!areTiesOn[ties]) continue;
      const isNew = hops[to] === Infinity;
      if (isNew) {
        hops[to] = hops[from] + 1;
        queue.push(to);
      }
      // Of the shortest chains, the strongest is the one to show.
      if (isNew || (people[to].parent === from && hops[to] === hops[from] + 1)) before[to] = from;
    }
  }
  const isShown = hops.map((distance) => distance < Infinity && distance <= route.hops);
  /** @type {Link[]} */
  const pairs = [];
  for (const link of circle.links) {
    const last = pairs.at(-1);
    const isRepeat = last?.[0] === link[0] && last[1] === link[1];
    if (areTiesOn[link[2]] && isShown[link[0]] && isShown[link[1]] && !isRepeat) pairs.push(link);
  }
  return { isShown, areTiesOn, before, pairs };
}

/**
 * From a seed to this person. It obeys the filters, unless they hide the person.
 * @param {Scene} scene @param {number} person
 */
export function chainTo({ circle, filtered }, person) {
  const isShown = filtered.isShown[person];
  const chain = [];
  /** @type {number | null} */
  let step = person;
  while (step !== null) {
    chain.unshift(step);
    step = isShown ? filtered.before[step] : circle.people[step].parent;
  }
  return chain;
}

/** @param {Person} person */
export function wasRead(person) {
  return ["ok", "partial", "stale"].includes(person.status);
}

/**
 * After its best-known members.
 * @param {Circle} circle @param {number} community
 */
export function communityName(circle, community) {
  const best = circle.communities[community].members.slice(0, 2);
  return best.map((member) => isolated(circle.people[member].name)).join(", ");
}

/** Far enough apart to be told from each other, the first few most of all. */
const HUES = [255, 45, 150, 350, 300, 85, 200, 20, 120, 325, 228, 172];

/** @param {number} community */
export function hueOf(community) {
  return HUES[community % HUES.length] + 11 * Math.floor(community / HUES.length);
}
