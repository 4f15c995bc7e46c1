// The panel about one person.
import { chainTo, communityName, hueOf, kindOf } from "./circle.js";
import { byId, keyed, make, outsideLink, refill } from "./dom.js";
import { go } from "./route.js";
import { tickBox } from "./ticks.js";
import { formatCount, formatNumber, initials, timeAgo } from "./words.js";

/** A photo is a request to its owner's site, so none is made until the reader asks. */
let arePhotosOn = false;
const brokenPhotos = new Set();

/** @param {Person} person @param {string} className */
function inTheirColour(person, className, text = "") {
  const element = make("span", { className, ariaHidden: "true" }, text);
  element.style.background = `oklch(var(--tone) 0.15 ${hueOf(person.community)})`;
  return element;
}

/** @param {Person} person @param {string} where Tells it from other buttons for the same person. */
export function personButton(person, where = "") {
  const button = make("button", { className: "plain person", dir: "auto" }, inTheirColour(person, "dot"), person.name);
  button.onclick = () => go({ person: person.pages[0] });
  return keyed(`${where} ${person.pages[0]}`, button);
}

/** @param {Person} person */
function face(person) {
  const letters = inTheirColour(person, "face", initials(person.name));
  if (!arePhotosOn || !person.photo || brokenPhotos.has(person.photo)) return letters;
  const photo = make("img", { className: "face", alt: "", src: person.photo });
  photo.onerror = () => {
    brokenPhotos.add(person.photo);
    photo.replaceWith(letters);
  };
  return photo;
}

/** @param {string} title @param {(Node | string)[][]} items */
function section(title, items) {
  if (items.length === 0) return [];
  return [make("h3", {}, title), make("ul", {}, ...items.map((item) => make("li", {}, ...item)))];
}

/** @param {Scene} scene */
export function showDetails(scene) {
  const panel = byId("details", HTMLElement);
  const { circle, selected } = scene;
  panel.hidden = !scene.route.person || scene.route.view === "query";
  const close = keyed("close", make("button", { ariaLabel: "Close", onclick: () => go({ person: "" }) }, "×"));
  if (selected === null) {
    const title = make("h2", {}, "Not in this circle");
    return refill(panel, [make("div", { className: "top" }, title, close), make("p", {}, `Nobody here has the page ${scene.route.person}.`)]);
  }
  const person = circle.people[selected];
  const askForPhotos = () => {
    arePhotosOn = true;
    showDetails(scene);
  };
  refill(panel, [
    make("div", { className: "top" }, face(person), make("h2", { dir: "auto" }, person.name), close),
    ...summary(circle, person),
    ...(person.photo && !arePhotosOn ? [keyed("photos", make("button", { onclick: askForPhotos }, "Load photos"))] : []),
    ...section("Pages", person.pages.map((page) => [outsideLink(page)])),
    ...section("Feed", person.feed ? [feedLine(person, person.feed)] : []),
    ...section("Old addresses", person.oldAddresses.map((page) => [outsideLink(page)])),
    ...section("Card", person.facts.map(([name, value]) => [make("small", {}, `${name} `), make("bdi", {}, value)])),
    ...section("Unverified claims", person.claims.map(([url, reason]) => [outsideLink(url), make("small", {}, ` ${reason}`)])),
    ...chainSection(scene, selected),
    ...linkSections(scene, selected),
  ]);
}

/** @param {Circle} circle @param {Person} person */
function summary(circle, person) {
  const place = person.hops === null ? "No seed leads here" : person.hops === 0 ? "A seed" : `${formatCount(person.hops, "hop")} from a seed`;
  const isAlone = circle.communities[person.community].members.length === 1;
  const community = isAlone ? "" : `, in the community of ${communityName(circle, person.community)}`;
  const lines = [make("p", { className: "faint" }, `${place}${community}.`)];
  if (person.problem) lines.push(make("p", { className: "failing" }, `${person.status}: ${person.problem}`));
  if (person.note) lines.push(make("p", { dir: "auto" }, person.note));
  return lines;
}

/** @param {Person} person @param {string} feed */
function feedLine(person, feed) {
  const posted = person.lastPost ? ` last post ${timeAgo(person.lastPost)}` : "";
  return [tickBox([person], person.name), " ", outsideLink(feed), make("small", {}, posted)];
}

/** @param {Scene} scene @param {number} selected */
function chainSection(scene, selected) {
  const { circle, route, filtered } = scene;
  const chain = chainTo(scene, selected);
  const isHidden = !filtered.isShown[selected];
  const warning = isHidden ? [make("p", { className: "failing" }, "The filters hide them. This chain does not obey the filters.")] : [];
  if (chain.length < 2) return warning;

  /** @param {Link} link */
  const tieLine = ([, , ties, source]) => {
    const names = circle.ties[ties].filter((tie) => isHidden || !route.off.includes(kindOf(tie))).join(", ");
    const page = circle.sources[source];
    if (!names) return [];
    return [make("small", { className: "tie" }, names, ...(page ? [", on ", outsideLink(page)] : [", in your private links"]))];
  };
  const steps = chain.map((from, step) => {
    const links = circle.linksFrom[from].filter(([, to]) => to === chain[step + 1]);
    return make("li", {}, personButton(circle.people[from], "chain"), ...links.flatMap(tieLine));
  });
  return [make("h3", {}, "How they are reached"), ...warning, make("ol", {}, ...steps)];
}

/** @param {Scene} scene @param {number} selected */
function linkSections({ circle, filtered }, selected) {
  const linkers = Map.groupBy(circle.linksTo[selected], ([from]) => from);
  const friends = Map.groupBy(circle.linksFrom[selected], ([, to]) => to);
  /** @param {Map<number, Link[]>} others @param {string} where */
  const lines = (others, where) =>
    [...others].map(([other, links]) => {
      const notes = [...new Set(links.flatMap((link) => circle.ties[link[2]]))].join(", ");
      const isOn = filtered.isShown[other] && links.some((link) => filtered.areTiesOn[link[2]]);
      const mutual = linkers.has(other) && friends.has(other) ? " · mutual" : "";
      return [personButton(circle.people[other], where), make("small", {}, ` ${notes}${mutual}${isOn ? "" : " · hidden by the filters"}`)];
    });
  const { listed } = circle.people[selected];
  const beyond = listed > linkers.size ? [[`${formatNumber(listed - linkers.size)} more, who are not on this page`]] : [];
  return [
    ...section(`Listed by ${formatNumber(listed)}`, [...lines(linkers, "in"), ...beyond]),
    ...section(`Links to ${formatNumber(friends.size)}`, lines(friends, "out")),
  ];
}
