// The query box: what is typed in it, and which answer is the one to show.
import { byId, make } from "./dom.js";
import { showResults } from "./results.js";

const DRAFT = "xfn-crawl query";

/** @type {AbortController | null} */
let runningQuery = null;
let hasAnswer = false;

/** @param {Live["examples"]} examples */
export function setUpQueryBox(examples) {
  const editor = byId("sparql", HTMLTextAreaElement);
  const menu = byId("examples", HTMLSelectElement);
  // What the user types is an entry of the menu, so an example never replaces it.
  const own = new Option("Your query", readDraft());
  own.hidden = !own.value;
  menu.append(own, ...examples.map(([title, query]) => new Option(title, query)));
  menu.selectedIndex = own.value ? 0 : 1;
  editor.value = menu.value;
  menu.onchange = () => {
    editor.value = menu.value;
  };
  editor.oninput = () => {
    Object.assign(own, { value: editor.value, hidden: false, selected: true });
    saveDraft(editor.value);
  };
  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) runQuery(editor.value);
  };
  byId("run", HTMLElement).onclick = () => runQuery(editor.value);
  byId("cancel", HTMLElement).onclick = () => runningQuery?.abort();
  byId("show-query", HTMLElement).hidden = false;
}

// A browser that is set to keep nothing throws. The box then works without its memory.
function readDraft() {
  try {
    return localStorage.getItem(DRAFT) ?? "";
  } catch {
    return "";
  }
}

/** @param {string} query */
function saveDraft(query) {
  try {
    localStorage.setItem(DRAFT, query);
  } catch {
    // See above.
  }
}

export function markAnswerOld() {
  byId("outdated", HTMLElement).hidden = !hasAnswer;
}

/** @param {string} query */
async function runQuery(query) {
  const answer = byId("answer", HTMLElement);
  const cancel = byId("cancel", HTMLButtonElement);
  // Leaving also makes the server end the query.
  runningQuery?.abort();
  const mine = new AbortController();
  runningQuery = mine;
  hasAnswer = true;
  cancel.disabled = false;
  byId("outdated", HTMLElement).hidden = true;
  answer.replaceChildren(make("p", { className: "faint" }, "Running…"));
  try {
    const headers = { "Content-Type": "application/sparql-query", Accept: "application/sparql-results+json, text/turtle" };
    const response = await fetch("sparql", { method: "POST", headers, body: query, signal: mine.signal });
    const text = await response.text();
    if (runningQuery !== mine) return;
    hasAnswer = response.ok;
    if (response.headers.get("Content-Type")?.includes("json")) showResults(answer, JSON.parse(text));
    // Turtle and error messages are shown as they come.
    else answer.replaceChildren(make("pre", {}, text));
    const hint = response.headers.get("X-Query-Hint");
    if (hint) answer.prepend(make("p", { className: "failing" }, decodeURIComponent(hint)));
  } catch {
    if (runningQuery !== mine) return;
    hasAnswer = false;
    answer.replaceChildren(make("p", {}, mine.signal.aborted ? "Cancelled." : "The server gave no whole answer."));
  }
  if (document.activeElement === cancel) byId("run", HTMLElement).focus();
  cancel.disabled = true;
}
