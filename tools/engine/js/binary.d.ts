/** The engine's WebAssembly in base 64, which package.py writes as binary.js. */
declare const binary: string;
export default binary;
