// The page's address, which holds the view, the person and the filters.

/** @type {ViewName[]} */
export const VIEWS = ["map", "table", "suggestions", "health", "query"];

/** Browsers refuse to change the address more often than a few times a second. */
const TYPING_PAUSE_MS = 250;

/** @type {Route} */
let currentRoute = readRoute();
/** @type {(route: Route) => void} */
let onRoute = () => {};
let unwrittenRoute = 0;

/** @returns {Route} */
function readRoute() {
  const values = new URLSearchParams(location.hash.slice(1));
  return {
    view: VIEWS.find((view) => view === values.get("view")) ?? "map",
    layout: values.get("layout") === "rings" ? "rings" : "communities",
    person: values.get("person") ?? "",
    search: values.get("search") ?? "",
    hops: Math.max(0, Number.parseInt(values.get("hops") ?? "")) || Infinity,
    off: values.get("off")?.split(" ") ?? [],
  };
}

/** @param {Route} route */
function routeAsHash({ view, layout, person, search, hops, off }) {
  const values = {
    view: view === "map" ? "" : view,
    layout: layout === "communities" ? "" : layout,
    person,
    search,
    hops: hops === Infinity ? "" : String(hops),
    off: off.join(" "),
  };
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  return `#${query.toString().replace(/%3A|%2F|%40/g, decodeURIComponent)}`;
}

/** @param {(route: Route) => void} listener */
export function followRoute(listener) {
  onRoute = listener;
  addEventListener("popstate", () => {
    clearTimeout(unwrittenRoute);
    currentRoute = readRoute();
    onRoute(currentRoute);
  });
  onRoute(currentRoute);
}

/**
 * Goes somewhere that Back returns from.
 * @param {Partial<Route>} change
 */
export function go(change) {
  clearTimeout(unwrittenRoute);
  const before = routeAsHash(currentRoute);
  currentRoute = { ...currentRoute, ...change };
  history.replaceState(null, "", before);
  if (routeAsHash(currentRoute) !== before) history.pushState(null, "", routeAsHash(currentRoute));
  onRoute(currentRoute);
}

/** @param {string} search */
export function typeSearch(search) {
  currentRoute = { ...currentRoute, search };
  clearTimeout(unwrittenRoute);
  unwrittenRoute = window.setTimeout(() => history.replaceState(null, "", routeAsHash(currentRoute)), TYPING_PAUSE_MS);
  onRoute(currentRoute);
}
