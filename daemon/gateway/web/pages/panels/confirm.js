import { box, button, element, form } from "../shared/dom.js";
import { submit } from "./actions.js";

/**
 * Asks before something that cannot be undone. The keyboard starts on Cancel, or in a field that
 * must be filled, so that a second Enter agrees to nothing.
 * @param {string} question @param {string} yes @param {HTMLElement[]} fields
 * @returns {Promise<boolean>}
 */
export function confirmed(question, yes, ...fields) {
  const dialog = element("dialog", { className: "panel", ariaLabel: question });
  const cancel = button("Cancel", () => dialog.close());
  const buttons = box("row", cancel, submit(yes, "primary"));
  dialog.append(form(() => dialog.close("yes"), element("p", {}, question), ...fields, buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
