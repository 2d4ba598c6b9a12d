// The switch between light and dark. Without it, the page follows the system.

import { iconButton } from "./controls.js";
import { keptForGood } from "./storage.js";

const THEME_KEY = "kalah-theme";
const SYSTEM_IS_DARK = matchMedia("(prefers-color-scheme: dark)");

export function themeSwitch() {
  const { dataset } = document.documentElement;
  const saved = keptForGood(THEME_KEY).read();
  if (saved) dataset.theme = saved;
  return iconButton("theme", "Switch between light and dark", () => {
    const system = SYSTEM_IS_DARK.matches ? "dark" : "light";
    const theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
    dataset.theme = theme;
    keptForGood(THEME_KEY).write(theme);
    dispatchEvent(new Event(THEME_KEY));
  });
}

/**
 * For what is painted, and so does not follow the style sheet by itself.
 * @param {() => void} repaint
 * @param {AbortSignal} signal
 */
export function onThemeChange(repaint, signal) {
  SYSTEM_IS_DARK.addEventListener("change", repaint, { signal });
  addEventListener(THEME_KEY, repaint, { signal });
}
