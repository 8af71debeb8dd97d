import * as THREE from "/lib/three.js";
import { Ball, Sparks, Token, Zombie } from "./figures.js";
import { Scenery } from "./scenery.js";
import { TOKEN_COUNT, ZOMBIE_COUNT } from "./world.js";

const NIGHT = 0x0a0e1c;
const FIELD_OF_VIEW = 58;
const SLOW_FRAME_S = 1 / 24;
const SLOW_FRAMES_TOLERATED = 20;
const LEAST_SHARPNESS = 0.5;

/** Draws a world. Throws where the browser has no WebGL. */
export class View {
  camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW, 1, 0.5, 80);
  /** @type {Scenery | undefined} */
  scenery;
  #scene = new THREE.Scene();
  #ball = new Ball();
  #zombies = Array.from({ length: ZOMBIE_COUNT }, () => new Zombie());
  #tokens = Array.from({ length: TOKEN_COUNT }, () => new Token());
  #sparks = Array.from({ length: 3 }, () => new Sparks());
  #bursts = 0;
  #slowFrames = 0;
  #renderer;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.setClearColor(NIGHT);
    const sun = new THREE.DirectionalLight(0xffffff, 0.7);
    sun.position.set(-2, 5, 2);
    this.#scene.fog = new THREE.Fog(NIGHT, 14, 36);
    this.#scene.add(new THREE.HemisphereLight(0xffffff, 0x303860, 0.6), sun, this.#ball);
    this.#scene.add(...this.#zombies, ...this.#tokens, ...this.#sparks);
  }

  /** @param {import("./maze.js").Maze} maze @param {boolean} lowWalls */
  build(maze, lowWalls) {
    if (this.scenery) this.#scene.remove(...this.scenery.meshes);
    this.scenery?.dispose();
    this.scenery = new Scenery(maze, lowWalls);
    this.#scene.add(...this.scenery.meshes);
  }

  /** @param {import("./world.js").Happening} happening */
  burst(happening) {
    this.#sparks[this.#bursts++ % this.#sparks.length].burst(happening);
  }

  /**
   * @param {import("./world.js").World} world
   * @param {import("./follow.js").FollowCamera} follow
   * @param {number} seconds since the last frame
   */
  draw(world, { position, aim }, seconds) {
    this.#fit(seconds);
    this.#ball.show(world);
    world.zombies.forEach((each, index) => this.#zombies[index].show(each, world.time, seconds));
    [...world.tokens].forEach((cell, index) => this.#tokens[index].show(cell, world.time));
    for (const sparks of this.#sparks) sparks.show(seconds);
    this.camera.position.set(position.x, position.y, position.z);
    this.camera.lookAt(aim.x, 0, aim.z);
    this.#renderer.render(this.#scene, this.camera);
  }

  /** Fits the canvas, and gives up sharpness where frames are slow. @param {number} seconds */
  #fit(seconds) {
    const renderer = this.#renderer;
    this.#slowFrames = seconds > SLOW_FRAME_S ? this.#slowFrames + 1 : 0;
    if (this.#slowFrames > SLOW_FRAMES_TOLERATED && renderer.getPixelRatio() > LEAST_SHARPNESS) {
      this.#slowFrames = 0;
      renderer.setPixelRatio(Math.max(LEAST_SHARPNESS, 0.75 * renderer.getPixelRatio()));
    }
    const { clientWidth, clientHeight } = renderer.domElement;
    const size = new THREE.Vector2(clientWidth, clientHeight);
    if (!clientHeight || size.equals(renderer.getSize(new THREE.Vector2()))) return;
    renderer.setSize(clientWidth, clientHeight, false);
    this.camera.aspect = clientWidth / clientHeight;
    this.camera.updateProjectionMatrix();
  }
}
