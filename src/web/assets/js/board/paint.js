// Painting the wooden board and the stones.

import { h } from "../page/dom.js";
import { mix, smoothNoise, seededRandom } from "./noise.js";

const EARLY_WOOD = [146, 94, 52];
const LATE_WOOD = [94, 54, 28];
const CORNER = 62;

/** @type {HTMLCanvasElement | undefined} */
let grainCanvas;

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** Growth rings cut lengthwise. It is narrow, because stretching it along the board suits grain. */
function grain() {
  if (grainCanvas) return grainCanvas;
  const [width, height] = [300, 560];
  const image = new ImageData(width, height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const rings =
        y / 34 + 5 * smoothNoise(x / 130 + 3, y / 170) + 0.5 * smoothNoise(x / 30, y / 40 + 9);
      const ring = (rings % 1) ** 2.5;
      const fibre = 0.3 * smoothNoise(x / 14, y / 1.3) + 0.1 * seededRandom(x >> 1, y);
      const shade = 0.26 * ring + fibre + 0.36 * smoothNoise(x / 150, y / 75 + 40);
      const at = 4 * (y * width + x);
      for (let channel = 0; channel < 3; channel++) {
        image.data[at + channel] = mix(EARLY_WOOD[channel], LATE_WOOD[channel], shade);
      }
      image.data[at + 3] = 255;
    }
  }
  grainCanvas = h("canvas", { width, height });
  contextOf(grainCanvas).putImageData(image, 0, 0);
  return grainCanvas;
}

/**
 * Shades the inside of a shape as if its edge cast a shadow, or caught the light.
 * @param {CanvasRenderingContext2D} context
 * @param {Path2D} shape
 * @param {string} colour
 * @param {number} drop
 * @param {number} blur
 */
function shadeInside(context, shape, colour, drop, blur) {
  const scale = context.getTransform().a;
  const outside = new Path2D(shape);
  outside.rect(-100, -100, 4000, 4000);
  context.save();
  context.clip(shape);
  Object.assign(context, {
    shadowColor: colour,
    shadowOffsetY: drop * scale,
    shadowBlur: blur * scale,
  });
  context.fillStyle = "#40240f";
  context.fill(outside, "evenodd");
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {HoleLayout} hole
 */
function paintHole(context, { x, y, width, height }) {
  /** @param {number} drop */
  const outline = (drop) => {
    const path = new Path2D();
    path.roundRect(
      x - width / 2,
      y - height / 2 + drop,
      width,
      height,
      Math.min(width, height) / 2,
    );
    return path;
  };
  const shape = outline(0);
  context.lineWidth = 1.6;
  context.strokeStyle = "rgb(255 222 176 / 0.3)";
  context.stroke(outline(1.1));
  context.fillStyle = "rgb(34 15 4 / 0.46)";
  context.fill(shape);
  shadeInside(context, shape, "rgb(255 196 130 / 0.2)", -9, 14);
  shadeInside(context, shape, "rgb(14 5 0 / 0.85)", 7, 15);
}

/**
 * @param {CanvasRenderingContext2D} context scaled to the layout's units
 * @param {Layout} layout
 */
export function paintWood(context, { width, height, upright, holes }) {
  const surface = new Path2D();
  surface.roundRect(0, 0, width, height, CORNER);
  context.save();
  context.clip(surface);
  if (upright) context.transform(0, 1, 1, 0, 0, 0);
  context.drawImage(grain(), 0, 0, upright ? height : width, upright ? width : height);
  context.restore();
  shadeInside(context, surface, "rgb(30 12 0 / 0.4)", 0, 22);
  shadeInside(context, surface, "rgb(255 226 184 / 0.5)", 2.5, 3);
  shadeInside(context, surface, "rgb(20 8 0 / 0.7)", -5, 5);
  for (const hole of holes) paintHole(context, hole);
}

/** Hue, saturation and lightness. A stone keeps its colour for the whole game; it means nothing. */
const STONE_COLOURS = [
  [42, 42, 84],
  [152, 27, 55],
  [196, 42, 56],
  [39, 74, 60],
  [11, 56, 59],
  [216, 14, 70],
];
const STONE_KINDS = 4 * STONE_COLOURS.length;
/** A picture's width in radii, with room for the shadow. */
const STONE_FRAME = 3.4;

/**
 * @param {number} kind
 * @param {number} radius in pixels
 */
function stonePicture(kind, radius) {
  const size = Math.ceil(radius * STONE_FRAME);
  const canvas = h("canvas", { width: size, height: size });
  const context = contextOf(canvas);
  const [hue, saturation, lightness] = STONE_COLOURS[kind % STONE_COLOURS.length];
  /** @param {number} lighter */
  const tone = (lighter) =>
    `hsl(${hue} ${saturation}% ${lightness + lighter + 6 * seededRandom(kind, 1) - 3}%)`;
  const stretch = 1.02 + 0.11 * seededRandom(kind, 2);
  context.translate(size / 2, size / 2);
  context.scale(radius, radius);
  context.ellipse(0, 0, stretch, 0.97 / stretch, Math.PI * seededRandom(kind, 3), 0, 2 * Math.PI);

  const body = context.createRadialGradient(-0.25, -0.4, 0.1, 0, -0.05, 1.15);
  [tone(11), tone(0), tone(-24)].forEach((colour, index) =>
    body.addColorStop([0, 0.55, 1][index], colour),
  );
  Object.assign(context, {
    shadowColor: "rgb(10 4 0 / 0.7)",
    shadowBlur: radius * 0.4,
    shadowOffsetY: radius * 0.22,
  });
  context.fillStyle = body;
  context.fill();

  const gleam = context.createRadialGradient(-0.3, -0.42, 0.04, -0.3, -0.42, 0.36);
  gleam.addColorStop(0, "rgb(255 255 255 / 0.8)");
  gleam.addColorStop(1, "rgb(255 255 255 / 0)");
  context.shadowColor = "transparent";
  context.fillStyle = gleam;
  context.fill();
  return canvas;
}

/**
 * @param {CanvasRenderingContext2D} context scaled to the layout's units
 * @param {number} radius
 * @returns {(stone: number, place: Point, lift?: number) => void}
 */
export function stonePainter(context, radius) {
  const pixels = Math.max(radius * context.getTransform().a * 1.25, 2);
  const pictures = Array.from({ length: STONE_KINDS }, (_, kind) => stonePicture(kind, pixels));
  return (stone, { x, y }, lift = 0) => {
    const size = radius * STONE_FRAME * (1 + 0.25 * lift);
    const kind = (stone * 5 + Math.floor(3 * seededRandom(stone, 7))) % STONE_KINDS;
    context.drawImage(pictures[kind], x - size / 2, y - size / 2 - 10 * lift, size, size);
  };
}
