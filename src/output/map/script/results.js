// A query's rows: a page at a time, and all of them as CSV.
import { keyed, make, makeTable, refill, saveFile } from "./dom.js";
import { formatCount, formatNumber } from "./words.js";

const ROWS_ON_PAGE = 1000;

/** @param {HTMLElement} answer @param {Results} results */
export function showResults(answer, { boolean, head, results }) {
  if (boolean !== undefined) return answer.replaceChildren(make("pre", {}, String(boolean)));
  const rows = results.bindings.map((solution) => head.vars.map((name) => solution[name]?.value ?? ""));
  /** @type {Column<string[]>[]} */
  const columns = head.vars.map((title, place) => ({ title, cell: (row) => make("bdi", {}, row[place]) }));
  const save = keyed("save", make("button", { onclick: () => saveFile("results.csv", "text/csv", asCsv([head.vars, ...rows])) }, "Save as CSV"));

  const pages = make("select", { ariaLabel: "Rows", hidden: rows.length <= ROWS_ON_PAGE });
  for (let start = 0; start < rows.length; start += ROWS_ON_PAGE) {
    const end = Math.min(rows.length, start + ROWS_ON_PAGE);
    pages.append(new Option(`${formatNumber(start + 1)} to ${formatNumber(end)}`, String(start)));
  }
  const table = make("div", {});
  const showPage = () => {
    const start = Number(pages.value);
    refill(table, [makeTable(columns, rows.slice(start, start + ROWS_ON_PAGE))]);
  };
  pages.onchange = showPage;
  showPage();
  answer.replaceChildren(make("div", { className: "bar" }, formatCount(rows.length, "row"), pages, save), table);
}

/**
 * As in the exports, a cell that a spreadsheet would run starts with an apostrophe.
 * @param {string[][]} rows
 */
function asCsv(rows) {
  const cell = (/** @type {string} */ text) => {
    const safe = /^ *[=+\-@\t\r]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text;
    return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
  };
  return rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}
