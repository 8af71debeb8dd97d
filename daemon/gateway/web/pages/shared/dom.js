// Pages put text into elements through these only, so that users' text is never read as markup.

import { directionOf } from "./language.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** @param {string} className @param {(Node | string)[]} children */
export const box = (className, ...children) => element("div", { className }, ...children);

/** @param {string} text @param {() => unknown} onclick */
export const button = (text, onclick, className = "") =>
  element("button", { type: "button", className, onclick }, text);

/** @param {string} text @param {HTMLElement} control */
export const labelled = (text, control) => element("label", {}, element("span", {}, text), control);

/** A form that Enter submits. @param {() => unknown} action @param {(Node | string)[]} children */
export function form(action, ...children) {
  const made = element("form", {}, ...children);
  made.onsubmit = (event) => {
    event.preventDefault();
    action();
  };
  return made;
}

/** Makes buttons ignore a held key, and a double click's second click, which may land on whatever
 * the first one brought up. */
export function ignoreRepeats() {
  /** @param {Event} event */
  const ignore = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    if (event.detail > 1 && event.target instanceof Element && event.target.closest("button"))
      ignore(event);
  };
  addEventListener("click", onClick, true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && ignore(event),
    true,
  );
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Leaves equal text alone, which keeps a selection and spares screen readers.
 * @param {HTMLElement} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** One child per line. @param {HTMLElement} target @param {string[]} lines */
export function setLines(target, lines) {
  if (target.textContent !== lines.join(""))
    target.replaceChildren(...lines.map((line) => element("p", {}, line)));
}

/** @param {number} seconds */
export function minutes(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** @param {number | null | undefined} value @param {number} digits */
export const figure = (value, digits) => (value == null ? "–" : value.toFixed(digits));

/** For a number in a game's own units, of any size. @param {number | null | undefined} value */
export const significant = (value) =>
  value == null ? "–" : value.toFixed(Math.abs(value) < 10 ? 2 : Math.abs(value) < 1000 ? 1 : 0);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

export const query = new URLSearchParams(location.search);

/** @param {string} path @param {Record<string, string | null | undefined>} parameters */
export function address(path, parameters) {
  const url = new URL(path, location.href);
  for (const [key, value] of Object.entries(parameters))
    if (value) url.searchParams.set(key, value);
  return url.href;
}

const NOTICE_MS = 6000;
let noticeTimer = 0;

/** Shows a line in the page's #notice for a while. @param {string} text */
export function notice(text) {
  setText(byId("notice"), text);
  byId("notice").dir = directionOf(text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => setText(byId("notice"), ""), NOTICE_MS);
}
