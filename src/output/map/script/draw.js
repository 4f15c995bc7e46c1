// One frame of the map.
import { chainTo, hueOf, wasRead } from "./circle.js";
import { drawLabels } from "./labels.js";
import { formatCount, formatNumber } from "./words.js";

/** More lines than this would be a blur, and slow. */
const MAX_LINES = 2500;
/** With more links than this, bands stand for those between communities. */
const MAX_WITHOUT_BANDS = 400;
const FEW_PEOPLE = 60;
const FULL_TURN = 2 * Math.PI;

/**
 * @typedef {object} Frame
 * @property {CanvasRenderingContext2D} pen
 * @property {Scene} scene
 * @property {import("./camera.js").Camera} camera
 * @property {Point[]} places Everyone's place on the screen.
 * @property {number[]} visible Those who are shown and in sight, the most listed first.
 * @property {Set<number> | null} stressed If anyone is selected or searched for, who stands out.
 * @property {number | null} pointed Whom the pointer is on.
 * @property {(name: string) => string} colour A colour of the style sheet's.
 * @property {(community: number, alpha?: number) => string} tint
 * @property {(person: number) => number} radius
 */

/**
 * @param {CanvasRenderingContext2D} pen @param {Scene} scene @param {Frame["camera"]} camera
 * @param {number | null} pointed
 * @returns {Frame}
 */
export function makeFrame(pen, scene, camera, pointed) {
  const { people } = scene.circle;
  const style = getComputedStyle(pen.canvas);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
  const tone = colour("tone");
  const places = people.map((person) => camera.toScreen(person.at[scene.route.layout]));
  const visible = [...people.keys()].filter((person) => scene.filtered.isShown[person] && camera.sees(places[person], -20));
  visible.sort((one, other) => people[other].listed - people[one].listed);
  const most = Math.max(4, ...people.map((person) => person.listed));
  // A few people have room for large dots at any scale.
  const size = people.length < FEW_PEOPLE ? Math.min(1.2, 0.6 + camera.scale / 4) : Math.min(1.4, camera.scale);
  return {
    pen,
    scene,
    camera,
    places,
    visible,
    pointed,
    colour,
    stressed: stressedPeople(scene),
    tint: (community, alpha = 1) => `oklch(${tone} 0.15 ${hueOf(community)} / ${alpha})`,
    radius: (person) => Math.max(Math.min(1.5, 8 * camera.scale), size * (4 + 8 * Math.sqrt(people[person].listed / most))),
  };
}

/** @param {Scene} scene */
function stressedPeople(scene) {
  const { selected, matches } = scene;
  if (selected === null) return matches && new Set(matches);
  return new Set([...chainTo(scene, selected), ...linksOfSelected(scene).flatMap(([from, to]) => [from, to])]);
}

/** @param {Scene} scene */
function linksOfSelected({ filtered, selected }) {
  return filtered.pairs.filter(([from, to]) => from === selected || to === selected);
}

/**
 * Returns the key, which says how many of the links are drawn.
 * @param {Frame} frame
 */
export function drawFrame(frame) {
  const { pen, camera, scene } = frame;
  pen.clearRect(0, 0, camera.width, camera.height);
  const key = scene.route.layout === "rings" ? drawRings(frame) : drawCommunities(frame);
  drawSelection(frame);
  drawPeople(frame);
  drawLabels(frame);
  return key;
}

/** @param {Frame} frame @param {number[][]} pairs @param {string} colour */
function drawLines({ pen, places }, pairs, colour, alpha = 1, width = 1) {
  Object.assign(pen, { strokeStyle: colour, globalAlpha: alpha, lineWidth: width });
  // One path that crosses itself is far slower to draw than many.
  for (const [from, to] of pairs) {
    pen.beginPath();
    pen.moveTo(...places[from]);
    pen.lineTo(...places[to]);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

/** @param {Frame} frame @param {number[][]} pairs */
function drawFaintLines(frame, pairs) {
  const alpha = Math.max(0.1, Math.min(0.45, 5 / Math.sqrt(pairs.length)));
  drawLines(frame, pairs, frame.colour("faint"), frame.stressed ? alpha / 2 : alpha);
}

/** @param {Frame} frame */
function drawRings(frame) {
  const { pen, camera, scene } = frame;
  const { pairs, before } = scene.filtered;
  for (const ring of scene.circle.rings) {
    Object.assign(pen, { strokeStyle: frame.colour("line"), globalAlpha: 0.4, lineWidth: (ring.width + 26) * camera.scale });
    pen.beginPath();
    pen.arc(...camera.toScreen([0, 0]), ring.radius * camera.scale, 0, FULL_TURN);
    pen.stroke();
  }
  if (pairs.length <= MAX_WITHOUT_BANDS) {
    drawFaintLines(frame, pairs);
    return `Rings are hops. All ${formatCount(pairs.length, "link")} are drawn.`;
  }
  const inSight = frame.visible.filter((person) => before[person] !== null).slice(0, MAX_LINES);
  drawFaintLines(frame, inSight.map((person) => [before[person] ?? person, person]));
  return `Rings are hops. ${formatNumber(inSight.length)} of ${formatCount(pairs.length, "link")} are drawn, at most one to each person. Select someone to see all theirs.`;
}

/** @param {Frame} frame */
function drawCommunities(frame) {
  const { pen, camera, scene, places } = frame;
  const { pairs } = scene.filtered;
  const { people, communities } = scene.circle;
  const hasBands = pairs.length > MAX_WITHOUT_BANDS;
  if (hasBands) drawBands(frame);
  for (const [number, { centre, radius, members }] of communities.entries()) {
    if (!members.some((member) => scene.filtered.isShown[member])) continue;
    pen.beginPath();
    pen.arc(...camera.toScreen(centre), radius * camera.scale, 0, FULL_TURN);
    for (const fill of [frame.colour("paper"), frame.tint(number, 0.13)]) {
      pen.fillStyle = fill;
      pen.fill();
    }
  }
  if (!hasBands) {
    drawFaintLines(frame, pairs);
    return `All ${formatCount(pairs.length, "link")} are drawn.`;
  }
  const inside = pairs.filter(([from, to]) => people[from].community === people[to].community);
  const inSight = inside.filter(([from, to]) => camera.sees(places[from]) && camera.sees(places[to]));
  const lines = inSight.length <= MAX_LINES ? inSight : [];
  drawFaintLines(frame, lines);
  return (
    `Bands stand for the ${formatCount(pairs.length - inside.length, "link")} between communities. ` +
    (lines.length < inside.length
      ? `${formatNumber(lines.length)} of the ${formatNumber(inside.length)} within them are drawn: zoom in, or select someone.`
      : `All ${formatNumber(inside.length)} within them are drawn.`)
  );
}

/** @param {Frame} frame */
function drawBands(frame) {
  const { people, communities } = frame.scene.circle;
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const [from, to] of frame.scene.filtered.pairs) {
    const [one, other] = [people[from].community, people[to].community];
    const band = Math.min(one, other) * communities.length + Math.max(one, other);
    if (one !== other) counts.set(band, (counts.get(band) ?? 0) + 1);
  }
  const most = Math.max(...counts.values());
  const places = communities.map(({ centre }) => frame.camera.toScreen(centre));
  for (const [band, count] of counts) {
    const ends = [Math.floor(band / communities.length), band % communities.length];
    const share = count / most;
    drawLines({ ...frame, places }, [ends], frame.colour("faint"), 0.03 + 0.13 * share ** 2, 1 + 5 * share);
  }
}

/** @param {Frame} frame */
function drawSelection(frame) {
  const { scene } = frame;
  if (scene.selected === null || !scene.filtered.isShown[scene.selected]) return;
  drawLines(frame, linksOfSelected(scene), frame.colour("ink"), 0.35);
  const chain = chainTo(scene, scene.selected);
  drawLines(frame, chain.slice(1).map((person, step) => [chain[step], person]), frame.colour("accent"), 1, 3);
}

/** @param {Frame} frame */
function drawPeople(frame) {
  const { pen, scene, places, stressed } = frame;
  const [paper, ink] = [frame.colour("paper"), frame.colour("ink")];
  const tints = scene.circle.communities.map((_, community) => frame.tint(community));
  for (const place of frame.visible.toReversed()) {
    const person = scene.circle.people[place];
    const radius = frame.radius(place);
    const isMarked = place === scene.selected || (person.hops === 0 && radius > 3);
    pen.globalAlpha = !stressed || stressed.has(place) ? 1 : 0.25;
    pen.fillStyle = wasRead(person) ? tints[person.community] : paper;
    pen.beginPath();
    pen.arc(...places[place], place === scene.selected ? Math.max(6, radius) : radius, 0, FULL_TURN);
    pen.fill();
    if (isMarked || !wasRead(person)) {
      pen.strokeStyle = isMarked ? ink : tints[person.community];
      pen.lineWidth = place === scene.selected ? 3 : Math.min(1.5, radius / 2);
      pen.stroke();
    }
  }
  pen.globalAlpha = 1;
}
