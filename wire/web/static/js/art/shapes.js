// The few strokes from which all the art is drawn.

/** @import {Pen} from "../types.js" */

export const INK = "#33254a";
export const TAU = Math.PI * 2;
export const FONT = 'ui-rounded, "Trebuchet MS", system-ui, sans-serif';

/** @type {Map<string, Path2D>} */
const paths = new Map();

/**
 * Fill and outline a shape given as SVG path data.
 * @param {Pen} pen
 * @param {string} data
 * @param {string} fill
 */
export function shape(pen, data, fill, line = 1.6, ink = INK) {
  const path = paths.get(data) ?? new Path2D(data);
  paths.set(data, path);
  if (fill) {
    pen.fillStyle = fill;
    pen.fill(path);
  }
  if (line) {
    outline(pen, line, ink);
    pen.stroke(path);
  }
}

/**
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} rx
 * @param {number} ry
 * @param {string} fill
 */
export function oval(pen, x, y, rx, ry, fill, line = 0, turn = 0) {
  pen.beginPath();
  pen.ellipse(x, y, rx, ry, turn, 0, TAU);
  pen.fillStyle = fill;
  pen.fill();
  if (line) {
    outline(pen, line, INK);
    pen.stroke();
  }
}

/** @param {Pen} pen @param {number} width @param {string} colour */
export function outline(pen, width, colour) {
  pen.lineWidth = width;
  pen.strokeStyle = colour;
  pen.lineJoin = pen.lineCap = "round";
}

/**
 * Centred text.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} size
 */
export function label(pen, text, x, y, size, colour = "#fff", line = 0) {
  pen.font = `800 ${size}px ${FONT}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  if (line) {
    outline(pen, line, INK);
    pen.strokeText(text, x, y);
  }
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}

/**
 * Draw with the origin moved, then put the pen back.
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {() => void} draw
 */
export function at(pen, x, y, draw, scale = 1, turn = 0) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(turn);
  pen.scale(scale, scale);
  draw();
  pen.restore();
}

/**
 * A top-to-bottom blend.
 * @param {Pen} pen
 * @param {number} top
 * @param {number} bottom
 * @param {string[]} colours
 */
export function blend(pen, top, bottom, colours) {
  const gradient = pen.createLinearGradient(0, top, 0, bottom);
  colours.forEach((colour, i) => gradient.addColorStop(i / (colours.length - 1), colour));
  return gradient;
}

/** Repeatable numbers from 0 to 1, so that everyone sees the same scenery. @param {number} seed */
export function dice(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** @param {HTMLCanvasElement} canvas */
export function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("This browser has no canvas");
  return pen;
}

/**
 * A new decorative canvas, drawn at twice these units.
 * @param {number} width
 * @param {number} height
 * @param {(pen: Pen) => void} draw
 */
export function picture(width, height, draw) {
  const canvas = Object.assign(document.createElement("canvas"), { width: width * 2, height: height * 2 });
  canvas.ariaHidden = "true";
  const pen = penOf(canvas);
  pen.scale(2, 2);
  draw(pen);
  return canvas;
}

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
