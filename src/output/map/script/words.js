// Numbers, dates and lists in words.

const DAY_MS = 24 * 3600 * 1000;

/** @param {number} number */
export function formatNumber(number) {
  return number.toLocaleString("en");
}

/** @param {number} number @param {string} noun */
export function formatCount(number, noun) {
  const plural = noun === "person" ? "people" : `${noun}s`;
  return `${formatNumber(number)} ${number === 1 ? noun : plural}`;
}

/** @param {string} time */
export function timeAgo(time) {
  const days = Math.floor((Date.now() - Date.parse(time)) / DAY_MS);
  if (days < 1) return "today";
  if (days < 2) return "yesterday";
  if (days < 60) return `${days} days ago`;
  if (days < 730) return `${Math.floor(days / 30)} months ago`;
  return `${Math.floor(days / 365)} years ago`;
}

/**
 * Keeps a right-to-left name from turning the words around it.
 * @param {string} name
 */
export function isolated(name) {
  return `\u2068${name}\u2069`;
}

/**
 * Such as "Bo, Cy and 4 more".
 * @param {string[]} names
 * @param {number} total
 */
export function someOf(names, total) {
  const first = names.slice(0, 2).map(isolated);
  if (first.length === 0) return formatCount(total, "person");
  return total > first.length ? `${first.join(", ")} and ${formatNumber(total - first.length)} more` : first.join(" and ");
}

/** @param {string} name */
export function initials(name) {
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.slice(0, 2).map((word) => [...word][0].toUpperCase()).join("");
}
