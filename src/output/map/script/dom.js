// Making elements. Text from pages only ever becomes text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`#${id} is missing`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Marks a control as the same one in every drawing of its view, so that it keeps the focus.
 * @template {HTMLElement} T
 * @param {string} key
 * @param {T} element
 */
export function keyed(key, element) {
  element.dataset.key = key;
  return element;
}

/** @param {ParentNode} parent @param {string | undefined} key */
export function findKeyed(parent, key) {
  const element = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  return element instanceof HTMLElement ? element : null;
}

/**
 * Replaces what an element holds, and keeps its focus and how far it is scrolled.
 * @param {HTMLElement} parent
 * @param {(Node | string)[]} children
 */
export function refill(parent, children) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && focused !== parent && parent.contains(focused);
  const { scrollTop } = parent;
  parent.replaceChildren(...children);
  parent.scrollTop = scrollTop;
  if (hadFocus) (findKeyed(parent, focused.dataset.key) ?? parent).focus({ preventScroll: true });
}

/** @param {string} url */
export function shortUrl(url) {
  return url.replace(/^https?:\/\//, "").replace(/^([^/]*)\/$/, "$1");
}

/** @param {string} url */
export function outsideLink(url) {
  return keyed(url, make("a", { href: url, target: "_blank", rel: "noopener noreferrer", dir: "ltr" }, shortUrl(url)));
}

/** @param {string} name @param {string} type @param {string} text */
export function saveFile(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => boolean} isCurrent
 */
export function makeTable(columns, rows, isCurrent = () => false) {
  const classOf = (/** @type {Column<Row>} */ column) => (column.isWide ? "wide" : "");
  const headings = columns.map((column) =>
    make("th", { scope: "col", className: classOf(column), ariaSort: column.sorted ?? null }, column.title),
  );
  const lines = rows.map((row) => {
    const cells = columns.map((column) => make("td", { className: classOf(column) }, column.cell(row)));
    return make("tr", { ariaCurrent: isCurrent(row) ? "true" : null }, ...cells);
  });
  return make("table", {}, make("thead", {}, make("tr", {}, ...headings)), make("tbody", {}, ...lines));
}
