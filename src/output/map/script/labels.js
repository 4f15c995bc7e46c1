// Names on the map, as many as there is room for.
import { chainTo, communityName } from "./circle.js";

/** How many people are tried for a label. */
const LABELS_TRIED = 200;
/** In square pixels: the room that each label is given, so that labels do not bury the map. */
const ROOM_PER_LABEL = 22_000;
/** With no more people in sight, those who do not stand out keep their labels. */
const FEW_IN_SIGHT = 40;
/** A radius, in pixels. */
const SMALL_DISC = 55;
const LINE_HEIGHT = 15;
const MAX_LABEL = 34;
/** In a smaller community everyone has a label, and so it needs none of its own. */
const MIN_NAMED_COMMUNITY = 8;

/** @param {string} name */
function shortened(name) {
  const letters = [...name];
  return letters.length > MAX_LABEL ? `${letters.slice(0, MAX_LABEL - 1).join("")}…` : name;
}

/** @param {import("./draw.js").Frame} frame */
export function drawLabels(frame) {
  const { pen, scene, camera, stressed } = frame;
  const { people, communities } = scene.circle;
  const [ink, paper] = [frame.colour("ink"), frame.colour("paper")];
  /** @type {{ x: number, y: number, width: number }[]} */
  const written = [];

  /**
   * Writes at the first of these places that is free.
   * @param {string} text @param {Point[]} places @param {string} font @param {string} colour
   */
  function write(text, places, font, colour) {
    pen.font = `${font} system-ui, sans-serif`;
    const { width } = pen.measureText(text);
    for (const [centre, y] of places) {
      const x = Math.max(width / 2 + 2, Math.min(camera.width - width / 2 - 2, centre));
      const isTaken = written.some((other) => Math.abs(other.y - y) < LINE_HEIGHT && Math.abs(other.x - x) < (other.width + width) / 2 + 6);
      if (isTaken || !camera.sees([centre, y])) continue;
      Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3.5, strokeStyle: paper, fillStyle: colour });
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
      written.push({ x, y, width });
      return true;
    }
    return false;
  }

  const named = new Set();
  /** @param {number} person @param {string} font */
  function name(person, font, colour = ink) {
    if (named.has(person) || !scene.filtered.isShown[person]) return;
    named.add(person);
    const [x, y] = frame.places[person];
    const gap = frame.radius(person) + LINE_HEIGHT / 2 + 2;
    write(shortened(people[person].name), [[x, y + gap], [x, y - gap]], font, colour);
  }

  if (frame.pointed !== null) name(frame.pointed, "600 13px");
  if (scene.selected !== null) {
    for (const person of chainTo(scene, scene.selected).reverse()) name(person, "600 13px");
  }
  if (scene.route.layout === "communities" && !stressed) {
    for (const [number, { centre, radius, members }] of communities.entries()) {
      if (members.filter((member) => scene.filtered.isShown[member]).length < MIN_NAMED_COMMUNITY) continue;
      const [x, y] = camera.toScreen(centre);
      const edge = radius * camera.scale + LINE_HEIGHT / 2;
      // A small disc has room for one name.
      const text = edge > SMALL_DISC ? communityName(scene.circle, number) : people[members[0]].name;
      if (edge <= SMALL_DISC) named.add(members[0]);
      write(shortened(text), [[x, y - edge], [x, y + edge]], "700 12px", frame.tint(number));
    }
  }

  const candidates = frame.visible.filter((person) => !stressed || stressed.has(person));
  const seeds = candidates.filter((person) => people[person].hops === 0);
  if (seeds.length === 1) name(seeds[0], "600 13px");
  const room = written.length + (camera.width * camera.height) / ROOM_PER_LABEL;
  const isCrowded = candidates.length > LABELS_TRIED / 2;
  for (const person of candidates.slice(0, LABELS_TRIED)) {
    if (isCrowded && written.length >= room) break;
    name(person, "12px");
  }
  if (frame.visible.length <= FEW_IN_SIGHT) {
    for (const person of frame.visible) name(person, "12px", frame.colour("faint"));
  }
}
