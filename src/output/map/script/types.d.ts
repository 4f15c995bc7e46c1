// What `data.rs` writes, and what the modules make of it. A number that stands for a person is their place in `people`.

type Point = [x: number, y: number];
type LayoutName = "communities" | "rings";
type ViewName = "map" | "table" | "suggestions" | "health" | "query";

interface Person {
  name: string;
  /** Their sites and profiles, the home page first. */
  pages: string[];
  oldAddresses: string[];
  hops: number | null;
  /** How many in the whole circle link to them. */
  listed: number;
  status: string;
  problem: string | null;
  /** Who makes the last link of their strongest chain. */
  parent: number | null;
  feed: string | null;
  lastPost: string | null;
  photo: string | null;
  note: string | null;
  facts: [name: string, value: string][];
  claims: [url: string, reason: string][];
  community: number;
  at: Record<LayoutName, Point>;
}

/** The ties that one page gives. The last two are places in `ties` and `sources`. */
type Link = [from: number, to: number, ties: number, source: number];

interface LinkHealth {
  person: number;
  url: string;
  state: string;
  cause: string | null;
  movedTo: string | null;
  lastSeen: string | null;
  linksBack: boolean | null;
}

interface Data {
  people: Person[];
  /** Those of one pair are together. */
  links: Link[];
  ties: string[][];
  /** `null` stands for the user's private links. */
  sources: (string | null)[];
  /** Members are the most linked first. */
  communities: { centre: Point; radius: number; members: number[] }[];
  rings: { hops: number | null; radius: number; width: number }[];
  suggestions: { person: number; listedBy: number[]; linksBack: boolean }[];
  health: LinkHealth[];
  /** The people in the whole circle, which may be more than the page has. */
  total: number;
}

interface Circle extends Data {
  linksFrom: Link[][];
  linksTo: Link[][];
  /** Whose page or old address each key is. */
  owners: Map<string, number>;
  /** Each person's name and addresses, as a search compares them. */
  searchTexts: string[];
}

/** All that the page's address says. */
interface Route {
  view: ViewName;
  layout: LayoutName;
  /** Any address of the selected person's. */
  person: string;
  search: string;
  hops: number;
  /** The kinds of link that are turned off. */
  off: string[];
}

/** What the filters leave. */
interface Filtered {
  isShown: boolean[];
  /** For each set of ties, whether any of them is on. */
  areTiesOn: boolean[];
  /** For each person, who comes before them on a chain that obeys the filters. */
  before: (number | null)[];
  /** Each pair who are shown and linked, once. */
  pairs: Link[];
}

/** All that the views are drawn from. */
interface Scene {
  circle: Circle;
  route: Route;
  filtered: Filtered;
  /** Who matches the search, best first, shown or not. `null` with no search. */
  matches: number[] | null;
  selected: number | null;
}

/** What only a page with a server behind it has. */
interface Live {
  version: string;
  examples: [title: string, query: string][];
}

interface Status {
  running: boolean;
  interrupted: boolean;
  failed: string | null;
  problem: string | null;
}

/** SPARQL results in JSON. The answer to an ASK query has `boolean` in place of rows. */
interface Results {
  boolean?: boolean;
  head: { vars: string[] };
  results: { bindings: Record<string, { value: string } | undefined>[] };
}

interface Column<Row> {
  title: string | Node;
  cell: (row: Row) => string | Node;
  /** A phone has no room for it. */
  isWide?: boolean;
  sorted?: "ascending" | "descending";
}
