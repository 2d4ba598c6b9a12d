// Keys that act on a whole view.

/** After a click the focus lies on a control by chance. After Tab, the control gets its own keys. */
let focusIsChosen = true;
addEventListener("pointerdown", () => (focusIsChosen = false));
addEventListener("keydown", ({ key }) => (focusIsChosen ||= key === "Tab"));

/** @param {KeyboardEvent} event */
function isForControl({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.matches("input:not([type=range]), textarea")) return true;
  if (!focusIsChosen) return false;
  if (target.matches("select")) return key === " " || key.length > 1;
  return key === " " && target.matches("button, summary");
}

/**
 * @param {Record<string, () => unknown>} keys by their names in lower case
 * @param {AbortSignal} signal
 */
export function listenForKeys(keys, signal) {
  /** @param {KeyboardEvent} event */
  function press(event) {
    const key = event.key.toLowerCase();
    const isForBrowser = event.altKey || event.ctrlKey || event.metaKey || event.defaultPrevented;
    if (!Object.hasOwn(keys, key) || isForBrowser || isForControl(event)) return;
    event.preventDefault();
    keys[key]();
  }
  addEventListener("keydown", press, { signal });
}
