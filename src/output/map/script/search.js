// Finding people by their name, or by any URL of theirs.
import { folded, keyOf } from "./circle.js";
import { formatCount, formatNumber } from "./words.js";

/**
 * Whose page a URL is or lies under, but for somebody else's ~name or @name.
 * @param {Circle} circle @param {string} url
 */
function ownerAbove(circle, url) {
  let key = keyOf(url);
  while (!circle.owners.has(key)) {
    const outer = key.replace(/[/?](?![~@])[^/?]*$/, "");
    if (outer === key) break;
    key = outer;
  }
  return circle.owners.get(key);
}

/**
 * Best first.
 * @param {Circle} circle @param {string} search
 */
export function findPeople(circle, search) {
  const typed = search.trim().replace(/^@?([\w.-]+)@([\w-]+\.[\w.-]+)$/, "$2/@$1");
  if (!typed) return null;
  const words = folded(keyOf(typed)).split(/\s+/);
  const owner = ownerAbove(circle, typed);
  const rank = (/** @type {number} */ person) => {
    const text = circle.searchTexts[person];
    if (person === owner) return 0;
    if (text.startsWith(`${words.join(" ")}\n`)) return 1;
    return text.startsWith(words[0]) ? 2 : 3;
  };
  const isMatch = (/** @type {number} */ person) =>
    person === owner || words.every((word) => circle.searchTexts[person].includes(word));
  return [...circle.people.keys()].filter(isMatch).sort((one, other) => rank(one) - rank(other));
}

/**
 * Why a search shows less than it might. Empty if it does not.
 * @param {Scene} scene
 */
export function whyNotFound({ circle, filtered, matches }) {
  if (!matches) return "";
  const hidden = matches.filter((person) => !filtered.isShown[person]).length;
  if (hidden > 0) return `The filters hide ${formatCount(hidden, "person")} who would match.`;
  if (matches.length > 0) return "";
  if (circle.total === circle.people.length) return "Nobody in the circle has that name or address.";
  return `Nobody here matches, but this page has only ${formatNumber(circle.people.length)} of the circle. "xfn-crawl why URL" knows everyone.`;
}
