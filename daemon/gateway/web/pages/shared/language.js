// Text from a study file may be in any language and run either way.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/u;
const RIGHT_TO_LEFT_LANGUAGE = /^(ar|ckb|dv|fa|he|ps|sd|ug|ur|yi)\b/i;

/** The browser's `auto` goes by the first letter, which fails for a sentence that opens with a
 * Latin name. @param {string} text */
export function directionOf(text) {
  const words = text.match(/\p{L}+/gu) ?? [];
  const count = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  const rightToLeft =
    RIGHT_TO_LEFT_LANGUAGE.test(document.documentElement.lang) ||
    RIGHT_TO_LEFT.test(words[0] ?? "") ||
    2 * count >= words.length;
  return count && rightToLeft ? "rtl" : "ltr";
}

/** Keeps right-to-left text from reordering the line that it is put into. @param {string} text */
export const isolated = (text) => (RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text);
