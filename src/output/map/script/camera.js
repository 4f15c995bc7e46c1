// Which part of the map is on the screen.

/** In pixels: the room that is left for controls and labels, around what is to be in sight. */
const MARGIN = 46;
const MAX_FIT_SCALE = 3.2;
const MAX_SCALE = 6;

export class Camera {
  /** The point of the map that is in the middle of the screen. */
  x = 0;
  y = 0;
  scale = 1;
  minScale = 0;
  width = 0;
  height = 0;
  /** Whether the user has moved it, so that it is to stay where it is. */
  isMoved = false;

  /** @param {Point} point @returns {Point} */
  toScreen([x, y]) {
    return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  /** @param {Point} onScreen */
  sees([x, y], margin = 0) {
    return x >= margin && y >= margin && x <= this.width - margin && y <= this.height - margin;
  }

  /** @param {Point[]} points */
  fit(points) {
    if (points.length === 0 || this.width === 0) return;
    const [left, top] = [0, 1].map((axis) => Math.min(...points.map((point) => point[axis])));
    const [right, bottom] = [0, 1].map((axis) => Math.max(...points.map((point) => point[axis])));
    const room = (/** @type {number} */ length) => Math.max(length - 2 * MARGIN, length * 0.7);
    this.x = (left + right) / 2;
    this.y = (top + bottom) / 2;
    this.scale = Math.min(MAX_FIT_SCALE, room(this.width) / (right - left), room(this.height) / (bottom - top));
    this.minScale = this.scale / 3;
    this.isMoved = false;
  }

  /** @param {number} right @param {number} down In pixels. */
  pan(right, down) {
    this.x -= right / this.scale;
    this.y -= down / this.scale;
    this.isMoved = true;
  }

  /** @param {number} factor @param {Point} around The place on the screen that stays put. */
  zoom(factor, around) {
    const scale = Math.min(MAX_SCALE, Math.max(this.minScale, this.scale * factor));
    this.x += (around[0] - this.width / 2) * (1 / this.scale - 1 / scale);
    this.y += (around[1] - this.height / 2) * (1 / this.scale - 1 / scale);
    this.scale = scale;
    this.isMoved = true;
  }

  /** @param {Point} point */
  bringIntoSight(point) {
    if (!this.sees(this.toScreen(point), MARGIN / 2)) [this.x, this.y] = point;
  }
}
