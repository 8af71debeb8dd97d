// As trace.c, for Node and a browser alike.
export async function trace(AffectEngine, text) {
  const engine = await AffectEngine.create();
  engine.declare("fog", 0, 1, "rises");
  engine.declare("zoom", 0, 1, "falls");
  engine.learn();
  const after = (line) => {
    const [time, pulse, skin] = line.split(" ").map(Number);
    if (!(engine.push("bvp", time, pulse) && engine.push("sc", time, skin) && engine.update(0)))
      throw new Error(engine.error);
    return `${engine.control("fog")} ${engine.control("zoom")} ${engine.tension ?? NaN}`;
  };
  return text.trim().split("\n").map(after).join("\n");
}
