// The page as a whole: from its data and its address to the views, and the controls above them.
import { KINDS, applyFilters, indexCircle, keyOf, kindOf } from "./circle.js";
import { showDetails } from "./details.js";
import { byId, findKeyed, keyed, make, refill } from "./dom.js";
import { isListedIn, showHealth, showSuggestions } from "./lists.js";
import { followServer } from "./live.js";
import { MapView } from "./map.js";
import { markAnswerOld, setUpQueryBox } from "./query.js";
import { VIEWS, followRoute, go, typeSearch } from "./route.js";
import { findPeople, whyNotFound } from "./search.js";
import { showTable } from "./table.js";
import { setUpTicks } from "./ticks.js";
import { formatCount, formatNumber } from "./words.js";

/** @type {{ circle: Data, live: Live | null }} */
const embedded = JSON.parse(byId("data", HTMLElement).textContent ?? "");
const searchBox = byId("search", HTMLInputElement);
const hopsMenu = byId("hops", HTMLSelectElement);
const layoutMenu = byId("layout", HTMLSelectElement);
const detailsPanel = byId("details", HTMLElement);
const mapView = new MapView();

let newestCircle = indexCircle(embedded.circle);
/** @type {Scene} */
let currentScene;
/** What had the focus before the details took it. */
let opener = /** @type {HTMLElement} */ (searchBox);

/** @param {Route} route */
function render(route) {
  /** @type {Scene | undefined} */
  const old = currentScene;
  const circle = newestCircle;
  if (route.view === "query" && !embedded.live) route = { ...route, view: "map" };
  const hasSameFilters = old?.circle === circle && old.route.hops === route.hops && old.route.off === route.off;
  const scene = {
    circle,
    route,
    filtered: hasSameFilters ? old.filtered : applyFilters(circle, route),
    matches: findPeople(circle, route.search),
    selected: circle.owners.get(keyOf(route.person)) ?? null,
  };
  currentScene = scene;

  const focused = document.activeElement;
  const wasInDetails = detailsPanel.contains(focused);
  showControls(scene);
  if (route.view === "table") showTable(scene);
  if (route.view === "suggestions") showSuggestions(scene);
  if (route.view === "health") showHealth(scene);
  mapView.show(scene);
  showDetails(scene);

  if (!old || old.route.person === route.person) return;
  if (route.person) {
    if (focused instanceof HTMLElement && !wasInDetails) opener = focused;
    detailsPanel.scrollTop = 0;
    detailsPanel.focus();
  } else if (wasInDetails) {
    // A table's button has been made anew since.
    const stillThere = opener.isConnected ? opener : findKeyed(byId(route.view, HTMLElement), opener.dataset.key);
    (stillThere ?? searchBox).focus();
  }
}

/** @param {Scene} scene */
function showControls(scene) {
  const { circle, route } = scene;
  const seeds = circle.people.filter((person) => person.hops === 0);
  document.title = seeds.length === 1 ? `The circle around ${seeds[0].name}` : "Trust circle";
  byId("title", HTMLElement).textContent = document.title;
  const count = byId("count", HTMLElement);
  if (count.textContent !== headCount(scene)) count.textContent = headCount(scene);
  for (const view of VIEWS) {
    byId(view, HTMLElement).hidden = view !== route.view;
    byId(`show-${view}`, HTMLElement).ariaPressed = String(view === route.view);
  }
  byId("filters", HTMLElement).hidden = route.view === "query";
  if (searchBox.value !== route.search) searchBox.value = route.search;
  layoutMenu.value = route.layout;
  showFilters(scene);

  const found = byId("found", HTMLElement);
  const why = route.view === "query" ? "" : whyNotFound(scene);
  const clear = make("button", { className: "plain person", onclick: () => go({ hops: Infinity, off: [] }) }, "Clear the filters");
  found.hidden = !why;
  refill(found, scene.matches?.length ? [`${why} `, keyed("clear", clear)] : [why]);
}

/** @param {Scene} scene */
function headCount(scene) {
  const { people, total } = scene.circle;
  const shown = scene.route.view === "query" ? people.length : [...people.keys()].filter(isListedIn(scene)).length;
  const all = formatCount(people.length, "person") + (total > people.length ? `, the most trusted of ${formatNumber(total)}` : "");
  return shown < people.length ? `${formatNumber(shown)} of ${all}` : all;
}

/** @param {Scene} scene */
function showFilters({ circle, route }) {
  const choices = circle.rings.flatMap(({ hops }) => (hops ? [hops] : []));
  if (hopsMenu.length !== choices.length + 1) {
    const within = choices.map((hops) => new Option(`Within ${formatCount(hops, "hop")}`, String(hops)));
    hopsMenu.replaceChildren(new Option("Any distance", "Infinity"), ...within);
  }
  hopsMenu.value = choices.includes(route.hops) ? String(route.hops) : "Infinity";

  const used = new Set(circle.ties.flat().map(kindOf));
  const boxes = [...KINDS].filter(([kind]) => used.has(kind)).map(([kind, title]) => {
    const others = route.off.filter((other) => other !== kind);
    const box = make("input", { type: "checkbox", checked: !route.off.includes(kind) });
    box.onchange = () => go({ off: box.checked ? others : [...others, kind] });
    return make("label", {}, keyed(kind, box), ` ${title}`);
  });
  refill(byId("kinds", HTMLElement), boxes);
}

function openBestMatch() {
  const { circle, filtered, matches } = currentScene;
  const best = matches?.find((person) => filtered.isShown[person]) ?? matches?.[0];
  if (best === undefined) return;
  go({ person: circle.people[best].pages[0] });
  opener = searchBox;
  detailsPanel.focus();
}

for (const view of VIEWS) byId(`show-${view}`, HTMLElement).onclick = () => go({ view });
searchBox.oninput = () => typeSearch(searchBox.value);
searchBox.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  if (event.key === "Enter" && !event.isComposing) openBestMatch();
};
hopsMenu.onchange = () => go({ hops: Number(hopsMenu.value) });
layoutMenu.onchange = () => go({ layout: layoutMenu.value === "rings" ? "rings" : "communities" });
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || detailsPanel.hidden || event.target === searchBox) return;
  // It would go on to empty the search box, which may get the focus back.
  event.preventDefault();
  go({ person: "" });
});
setUpTicks(() => render(currentScene.route));
followRoute(render);
if (embedded.live) {
  setUpQueryBox(embedded.live.examples);
  followServer(embedded.live.version, (data) => {
    newestCircle = indexCircle(data);
    markAnswerOld();
    render(currentScene.route);
  });
}
