/** @type {AudioContext | undefined} */
let audio;

/** @param {OscillatorType} type @param {number} fromHz @param {number} toHz @param {number} seconds */
function glide(type, fromHz, toHz, seconds) {
  audio ??= new AudioContext();
  const end = audio.currentTime + seconds;
  const tone = new OscillatorNode(audio, { type, frequency: fromHz });
  const volume = new GainNode(audio, { gain: 0.12 });
  tone.frequency.exponentialRampToValueAtTime(toHz, end);
  volume.gain.exponentialRampToValueAtTime(0.001, end);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(end);
}

/** @param {import("./world.js").Happening} happening @param {number} streak */
export function playSound({ name }, streak) {
  const pitch = 620 * 2 ** (streak / 6);
  if (name === "token") glide("triangle", pitch, 1.5 * pitch, 0.22);
  else glide("sawtooth", 180, 40, 0.45);
}
