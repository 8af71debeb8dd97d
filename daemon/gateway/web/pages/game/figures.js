// What moves: the ball, zombies, tokens and sparks.

import * as THREE from "/lib/three.js";
import { centreOf } from "./maze.js";
import { painted } from "./scenery.js";
import { BALL_RADIUS } from "./world.js";

/** @typedef {import("./world.js").World} World */

const GOLD = 0xffc53d;
const RED = 0xff3545;
const SPARK_COUNT = 18;
const SPARK_S = 0.55;

const glowMap = painted(64, (pen) => {
  const fade = pen.createRadialGradient(32, 32, 0, 32, 32, 32);
  fade.addColorStop(0, "#fff");
  fade.addColorStop(0.4, "#555");
  fade.addColorStop(1, "#000");
  pen.fillStyle = fade;
  pen.fillRect(0, 0, 64, 64);
});
const GLOWING = {
  map: glowMap,
  blending: THREE.AdditiveBlending,
  transparent: true,
  depthWrite: false,
  fog: false,
};

/** A pool of light on the floor. @param {number} color @param {number} size @param {number} opacity */
function glow(color, size, opacity) {
  const plane = new THREE.PlaneBufferGeometry(size, size).rotateX(-Math.PI / 2);
  plane.translate(0, 0.02, 0);
  return new THREE.Mesh(plane, new THREE.MeshBasicMaterial({ ...GLOWING, color, opacity }));
}

export class Ball extends THREE.Group {
  #sphere;

  constructor() {
    super();
    const map = painted(128, (pen) => {
      pen.fillStyle = "#f4fbff";
      pen.fillRect(0, 0, 128, 128);
      pen.fillStyle = "#10b8e6";
      for (let stripe = 0; stripe < 6; stripe++)
        pen.fillRect((stripe * 128) / 6, stripe % 2 ? 0 : 64, 128 / 6, 64);
    });
    const shape = new THREE.SphereBufferGeometry(BALL_RADIUS, 24, 16);
    const skin = new THREE.MeshPhongMaterial({ map, emissive: 0x0c2c3a, shininess: 70 });
    this.#sphere = new THREE.Mesh(shape, skin);
    this.#sphere.rotation.set(0.9, 0, 0.5);
    // Drawn after the walls and before the ball, only where something is in front of it.
    const hidden = { color: 0xb5ecff, depthFunc: THREE.GreaterDepth, depthWrite: false };
    const outline = new THREE.Mesh(shape, new THREE.MeshBasicMaterial(hidden));
    outline.renderOrder = 1;
    this.#sphere.renderOrder = 2;
    outline.position.y = this.#sphere.position.y = BALL_RADIUS;
    this.add(outline, this.#sphere, glow(0x4fd8ff, 3, 0.6));
  }

  /** @param {World} world */
  show({ ball, time, shieldUntil }) {
    const axis = new THREE.Vector3(ball.z - this.position.z, 0, this.position.x - ball.x);
    const angle = axis.length() / BALL_RADIUS;
    if (angle > 1e-6) this.#sphere.rotateOnWorldAxis(axis.normalize(), angle);
    this.position.set(ball.x, 0, ball.z);
    const blush = time < shieldUntil ? 0.4 + 0.4 * Math.sin(12 * time) : 0;
    const skin = /** @type {THREE.MeshPhongMaterial} */ (this.#sphere.material);
    skin.color.setRGB(1, 1 - blush, 1 - blush);
  }
}

export class Zombie extends THREE.Group {
  #skin = new THREE.MeshLambertMaterial({ color: RED });
  #body = new THREE.Group();
  #glow = glow(RED, 3, 0.5);

  constructor() {
    super();
    const white = new THREE.MeshBasicMaterial({ color: 0xfff6d8 });
    const black = new THREE.MeshBasicMaterial({ color: 0x1a0508 });
    const arm = new THREE.BoxBufferGeometry(0.16, 0.16, 0.62);
    this.#addPart(new THREE.CylinderBufferGeometry(0.42, 0.52, 0.75, 12), this.#skin, 0, 0.42, 0);
    this.#addPart(new THREE.SphereBufferGeometry(0.44, 12, 8), this.#skin, 0, 0.86, 0);
    for (const side of [-1, 1]) {
      const eye = 0.14 + 0.02 * side;
      this.#addPart(arm, this.#skin, 0.4 * side, 0.62, 0.45);
      this.#addPart(new THREE.SphereBufferGeometry(eye, 8, 6), white, 0.18 * side, 1.12, 0.26);
      this.#addPart(new THREE.SphereBufferGeometry(0.07, 6, 4), black, 0.18 * side, 1.19, 0.35);
    }
    this.add(this.#body, this.#glow);
  }

  /** @param {THREE.BufferGeometry} shape @param {THREE.Material} material
   * @param {[number, number, number]} place */
  #addPart(shape, material, ...place) {
    const part = new THREE.Mesh(shape, material);
    part.position.set(...place);
    this.#body.add(part);
  }

  /** @param {import("./world.js").Zombie} zombie @param {number} time @param {number} seconds */
  show(zombie, time, seconds) {
    const dazed = time < zombie.dazedUntil;
    const [from, to] = [centreOf(zombie.from), centreOf(zombie.to)];
    const turn = Math.atan2(to.x - from.x, to.z - from.z) - this.rotation.y;
    const shortest = Math.atan2(Math.sin(turn), Math.cos(turn));
    this.rotation.y += dazed ? 7 * seconds : shortest * (1 - Math.exp(-10 * seconds));
    this.position.set(zombie.x, 0, zombie.z);
    const sway = Math.sin(time * (zombie.chasing ? 14 : 7) + this.id);
    this.#body.rotation.set(zombie.chasing ? 0.22 : 0, 0, 0.13 * sway);
    this.#body.position.y = 0.07 * Math.abs(sway);
    this.#skin.color.setHex(dazed ? 0x86707c : RED);
    this.#skin.emissive.setHex(zombie.chasing ? 0x701008 : 0x200000);
    this.#glow.visible = !dazed;
    this.#glow.scale.setScalar(zombie.chasing ? 1.4 : 0.9);
  }
}

const coinShape = new THREE.CylinderBufferGeometry(0.36, 0.36, 0.12, 16).rotateX(0.9);
const coinMetal = new THREE.MeshPhongMaterial({ color: GOLD, emissive: 0x6b4300, shininess: 50 });
const coinGlow = glow(GOLD, 2, 0.45);

export class Token extends THREE.Group {
  #coin = new THREE.Mesh(coinShape, coinMetal);

  constructor() {
    super();
    this.add(this.#coin, coinGlow.clone());
  }

  /** @param {number} cell @param {number} time */
  show(cell, time) {
    const { x, z } = centreOf(cell);
    this.position.set(x, 0, z);
    this.#coin.position.y = 0.6 + 0.1 * Math.sin(3 * time + cell);
    this.#coin.rotation.y = 2.5 * time + cell;
  }
}

export class Sparks extends THREE.Points {
  #age = Infinity;
  #light;

  constructor() {
    const directions = Array.from({ length: SPARK_COUNT }, (_, index) =>
      new THREE.Vector3().setFromSphericalCoords(1, 0.4 + index / SPARK_COUNT, 2.4 * index),
    );
    const light = new THREE.PointsMaterial({ ...GLOWING, size: 0.9 });
    super(new THREE.BufferGeometry().setFromPoints(directions), light);
    this.#light = light;
  }

  /** @param {import("./world.js").Happening} happening */
  burst({ name, x, z }) {
    this.#age = 0;
    this.#light.color.setHex(name === "token" ? GOLD : RED);
    this.position.set(x, 0.5, z);
  }

  /** @param {number} seconds */
  show(seconds) {
    this.#age += seconds;
    const spent = Math.min(1, this.#age / SPARK_S);
    this.visible = spent < 1;
    this.scale.setScalar(0.3 + 1.8 * Math.sqrt(spent));
    this.#light.opacity = 1 - spent * spent;
  }
}
