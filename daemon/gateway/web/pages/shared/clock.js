/** Seconds on the page's steady clock. */
export const now = () => performance.now() / 1000;

/** @param {number} seconds */
export const sleep = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));
