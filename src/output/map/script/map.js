// The map's view: moving about on it, and picking people.
import { Camera } from "./camera.js";
import { byId, make } from "./dom.js";
import { drawFrame, makeFrame } from "./draw.js";
import { go } from "./route.js";

const ZOOM_STEP = 1.5;
/** In pixels. */
const PAN_STEP = 60;
const CLICK_SLACK = 6;
/** @type {Record<string, Point | undefined>} */
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEY_TO_DOTS = " Size is how many list them. Hollow: their page could not be read.";

export class MapView {
  canvas = byId("canvas", HTMLCanvasElement);
  pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  camera = new Camera();
  /** @type {Scene | null} */
  scene = null;
  /** @type {import("./draw.js").Frame | null} */
  frame = null;
  /** @type {number | null} */
  pointed = null;
  /** @type {Map<number, Point>} */
  pointers = new Map();
  /** How far the pointers have moved since the first came down. */
  travel = 0;
  isFrameDue = false;

  constructor() {
    const { canvas } = this;
    new ResizeObserver(() => this.resize()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    canvas.onpointerdown = (event) => {
      if (this.pointers.size === 0) this.travel = 0;
      this.pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => this.move(event.pointerId, [event.offsetX, event.offsetY]);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.pointers.delete(event.pointerId);
    canvas.onpointerleave = () => this.pointAt(null);
    canvas.onclick = (event) => {
      if (this.travel > CLICK_SLACK) return;
      const person = this.personAt([event.offsetX, event.offsetY]);
      go({ person: person === null ? "" : this.scene?.circle.people[person].pages[0] });
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.camera.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), [event.offsetX, event.offsetY]);
      this.redraw();
    };
    canvas.onkeydown = (event) => this.press(event);
    byId("zoom-in", HTMLElement).onclick = () => this.zoom(ZOOM_STEP);
    byId("zoom-out", HTMLElement).onclick = () => this.zoom(1 / ZOOM_STEP);
    byId("zoom-fit", HTMLElement).onclick = () => {
      this.fit();
      this.redraw();
    };
  }

  /** @param {Scene} scene */
  show(scene) {
    const old = this.scene;
    const oldPlace = this.placeOfSelected();
    this.scene = scene;
    const newPlace = this.placeOfSelected();
    const isNewCircle = old?.circle !== scene.circle;
    if (isNewCircle) this.pointed = null;
    if (old?.route.layout !== scene.route.layout || (isNewCircle && !this.camera.isMoved)) {
      this.fit();
    } else if (isNewCircle && oldPlace && newPlace) {
      // The layout has shifted, and the selected person stays where they are on the screen.
      this.camera.x += newPlace[0] - oldPlace[0];
      this.camera.y += newPlace[1] - oldPlace[1];
    }
    if (newPlace && old?.route.person !== scene.route.person) this.camera.bringIntoSight(newPlace);
    this.redraw();
  }

  placeOfSelected() {
    if (!this.scene || this.scene.selected === null) return null;
    return this.scene.circle.people[this.scene.selected].at[this.scene.route.layout];
  }

  fit() {
    if (!this.scene) return;
    const { circle, route } = this.scene;
    /** @param {Point} centre @param {number} radius @returns {Point[]} */
    const corners = ([x, y], radius) => [[x - radius, y - radius], [x + radius, y + radius]];
    const discs = circle.communities.flatMap(({ centre, radius }) => corners(centre, radius));
    const rings = circle.rings.flatMap(({ radius, width }) => corners([0, 0], radius + width / 2 + 1));
    this.camera.fit(route.layout === "rings" ? rings : discs);
  }

  resize() {
    const { canvas, camera } = this;
    if (canvas.clientWidth === 0) return;
    Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight });
    Object.assign(canvas, { width: camera.width * devicePixelRatio, height: camera.height * devicePixelRatio });
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    if (!camera.isMoved) this.fit();
    const selected = this.placeOfSelected();
    if (selected) camera.bringIntoSight(selected);
    this.draw();
  }

  redraw() {
    if (this.isFrameDue) return;
    this.isFrameDue = true;
    requestAnimationFrame(() => {
      if (this.isFrameDue) this.draw();
    });
  }

  draw() {
    this.isFrameDue = false;
    if (!this.scene || this.camera.width === 0) return;
    this.frame = makeFrame(this.pen, this.scene, this.camera, this.pointed);
    const key = drawFrame(this.frame);
    byId("key", HTMLElement).replaceChildren(make("span", {}, key), make("span", {}, KEY_TO_DOTS));
  }

  /** @param {number} factor */
  zoom(factor) {
    const { camera } = this;
    const selected = this.placeOfSelected();
    if (selected) camera.bringIntoSight(selected);
    camera.zoom(factor, selected ? camera.toScreen(selected) : [camera.width / 2, camera.height / 2]);
    this.redraw();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) this.camera.pan(arrow[0] * PAN_STEP, arrow[1] * PAN_STEP);
    else if (event.key === "+" || event.key === "=") this.zoom(ZOOM_STEP);
    else if (event.key === "-") this.zoom(1 / ZOOM_STEP);
    else return;
    event.preventDefault();
    this.redraw();
  }

  /** @param {number} pointer @param {Point} to */
  move(pointer, to) {
    const from = this.pointers.get(pointer);
    if (!from) return this.pointAt(this.personAt(to));
    const distance = (/** @type {Point} */ one, /** @type {Point} */ other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
    const otherFinger = [...this.pointers].find(([other]) => other !== pointer)?.[1];
    this.pointers.set(pointer, to);
    this.travel += distance(from, to);
    if (otherFinger) this.camera.zoom(distance(to, otherFinger) / Math.max(1, distance(from, otherFinger)), otherFinger);
    else if (this.travel > CLICK_SLACK) this.camera.pan(to[0] - from[0], to[1] - from[1]);
    this.redraw();
  }

  /** @param {number | null} person */
  pointAt(person) {
    if (person === this.pointed) return;
    this.pointed = person;
    this.canvas.style.cursor = person === null ? "" : "pointer";
    this.redraw();
  }

  /** @param {Point} point */
  personAt([x, y]) {
    const { frame } = this;
    if (!frame || frame.scene.circle !== this.scene?.circle) return null;
    let nearest = null;
    let least = CLICK_SLACK;
    for (const person of frame.visible) {
      const gap = Math.hypot(frame.places[person][0] - x, frame.places[person][1] - y) - frame.radius(person);
      if (gap < least) [nearest, least] = [person, gap];
    }
    return nearest;
  }
}
