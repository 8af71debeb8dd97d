// What does not move. Its light and shade are painted once, so that a frame stays cheap.

import * as THREE from "/lib/three.js";
import { CELL, CELLS, centreOf, SIDE, WALL_THICKNESS } from "./maze.js";

const WALL_HEIGHT = 2;
const LOW_WALL_HEIGHT = 0.2;
const FLOOR_SIZE = (SIDE + 1) * CELL;
const FLOOR_PIXELS = 1024;

/** @param {number} size @param {(pen: CanvasRenderingContext2D) => void} paint */
export function painted(size, paint) {
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  paint(/** @type {CanvasRenderingContext2D} */ (pen));
  return new THREE.CanvasTexture(canvas);
}

/** Each quarter of the maze has its own hue, to find one's way by.
 * @param {import("./maze.js").Point} point */
const hueAt = ({ x, z }) => 0.61 + (0.2 * x + 0.12 * z) / FLOOR_SIZE;

/** @param {import("./maze.js").Maze} maze @param {number} wallHeight */
function floor(maze, wallHeight) {
  const scale = FLOOR_PIXELS / FLOOR_SIZE;
  const map = painted(FLOOR_PIXELS, (pen) => {
    pen.setTransform(scale, 0, 0, scale, FLOOR_PIXELS / 2, FLOOR_PIXELS / 2);
    pen.fillStyle = "#0a0e1c";
    pen.fillRect(-FLOOR_SIZE, -FLOOR_SIZE, 2 * FLOOR_SIZE, 2 * FLOOR_SIZE);
    for (const cell of CELLS) {
      const { x, z } = centreOf(cell);
      for (const tile of [0, 1, 2, 3]) {
        pen.fillStyle = `hsl(${360 * hueAt({ x, z })} 34% ${tile % 3 ? 21 : 24}%)`;
        const [left, top] = [x - ((tile & 1) * CELL) / 2, z - ((tile >> 1) * CELL) / 2];
        pen.fillRect(left + 0.025, top + 0.025, CELL / 2 - 0.05, CELL / 2 - 0.05);
      }
    }
    for (const { x, z, width, depth } of maze.walls)
      pen.rect(x - width / 2, z - depth / 2, width, depth);
    pen.fillStyle = pen.shadowColor = "#03040c";
    pen.shadowBlur = (0.3 + 0.25 * wallHeight) * scale;
    pen.shadowOffsetX = pen.shadowOffsetY = 0.1 * wallHeight * scale;
    pen.fill();
  });
  // In small pieces: software renderers misplace a large triangle that passes behind the camera.
  const plane = new THREE.PlaneBufferGeometry(FLOOR_SIZE, FLOOR_SIZE, SIDE, SIDE).rotateX(
    -Math.PI / 2,
  );
  return new THREE.Mesh(plane, new THREE.MeshBasicMaterial({ map }));
}

// A block's corners going round, as signs of x and z, each with the brightness of the next side.
const CORNERS = [
  [-1, 1, 1],
  [1, 1, 0.62],
  [1, -1, 0.5],
  [-1, -1, 0.8],
];

/** The walls cut into posts and spans, which do not overlap and so show no seams.
 * @param {import("./maze.js").Maze} maze */
function blocksOf(maze) {
  /** @type {Map<string, import("./maze.js").Wall>} */
  const blocks = new Map();
  const sizeAt = (/** @type {number} */ at) =>
    Math.round((2 * at) / CELL) % 2 ? WALL_THICKNESS : CELL - WALL_THICKNESS;
  for (const wall of maze.walls)
    for (const along of [-CELL / 2, 0, CELL / 2]) {
      const [x, z] = wall.width > wall.depth ? [wall.x + along, wall.z] : [wall.x, wall.z + along];
      blocks.set(blockKey(x, z), { x, z, width: sizeAt(x), depth: sizeAt(z) });
    }
  return blocks;
}

/** @param {number[]} place */
const blockKey = (...place) => place.map((at) => Math.round((2 * at) / CELL)).join();

/** @param {import("./maze.js").Maze} maze @param {number} height */
function walls(maze, height) {
  /** @type {number[]} */
  const positions = [];
  /** @type {number[]} */
  const colours = [];
  const colour = new THREE.Color();
  /** @param {number[][]} vertices each x, y, z and lightness */
  const addFace = (vertices) => {
    for (const [x, y, z, lightness] of [0, 1, 2, 0, 2, 3].map((index) => vertices[index])) {
      positions.push(x, y, z);
      colours.push(...colour.setHSL(hueAt({ x, z }), 0.6, lightness).toArray());
    }
  };
  const blocks = blocksOf(maze);
  for (const { x, z, width, depth } of blocks.values()) {
    const ring = CORNERS.map(([east, south]) => [x + (east * width) / 2, z + (south * depth) / 2]);
    addFace(ring.map(([atX, atZ]) => [atX, height, atZ, 0.68]));
    CORNERS.forEach(([east, south, light], index) => {
      const [outX, outZ] = [(east + south) / 2, (south - east) / 2];
      if (blocks.has(blockKey(x + (outX * CELL) / 2, z + (outZ * CELL) / 2))) return;
      const [[fromX, fromZ], [toX, toZ]] = [ring[index], ring[(index + 1) % 4]];
      addFace([
        [fromX, 0, fromZ, 0.12 * light],
        [toX, 0, toZ, 0.12 * light],
        [toX, height, toZ, 0.48 * light],
        [fromX, height, fromZ, 0.48 * light],
      ]);
    });
  }
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.Float32BufferAttribute(positions, 3));
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours, 3));
  return new THREE.Mesh(
    geometry,
    new THREE.MeshBasicMaterial({ vertexColors: THREE.VertexColors }),
  );
}

export class Scenery {
  /** @param {import("./maze.js").Maze} maze @param {boolean} lowWalls */
  constructor(maze, lowWalls) {
    this.wallHeight = lowWalls ? LOW_WALL_HEIGHT : WALL_HEIGHT;
    this.meshes = [walls(maze, this.wallHeight), floor(maze, this.wallHeight)];
  }

  dispose() {
    for (const { geometry, material } of this.meshes) {
      const paint = /** @type {THREE.MeshBasicMaterial} */ (material);
      geometry.dispose();
      paint.map?.dispose();
      paint.dispose();
    }
  }
}
