// The buttons, slider and keys that move through a replay.

import { choice, icon, iconButton, setAvailable } from "../page/controls.js";
import { fill, h, styled } from "../page/dom.js";
import { listenForKeys } from "../page/shortcuts.js";

/**
 * @param {number} length in moves
 * @param {{go: (turn: number) => void, toggle: () => void, flip: () => void}} commands
 * @param {AbortSignal} signal
 */
export function createPlaybackControls(length, { go, toggle, flip }, signal) {
  let at = 0;
  /** @type {Record<string, () => void>} */
  const keys = {
    home: () => go(0),
    arrowleft: () => go(at - 1),
    " ": toggle,
    arrowright: () => go(at + 1),
    end: () => go(length),
    f: flip,
  };
  const backward = [
    iconButton("first", "First position", keys.home),
    iconButton("back", "Previous move", keys.arrowleft),
  ];
  const forward = [
    iconButton("forward", "Next move", keys.arrowright),
    iconButton("last", "Last position", keys.end),
  ];
  const play = iconButton("play", "Play", toggle);
  play.classList.add("primary");
  const slider = h("input", { type: "range", min: 0, max: length, "aria-label": "Move" });
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  const speed = choice(
    [0.5, 1, 2, 4].map((factor) => [`${factor}`, `${factor}×`]),
    "1",
  );
  speed.setAttribute("aria-label", "Speed");
  const counter = h("span", { class: "counter" });

  listenForKeys(keys, signal);

  const extras = h(
    "span",
    { class: "extras" },
    counter,
    speed,
    iconButton("flip", "Turn the board around", flip),
  );
  return {
    slider,
    buttons: h("div", { class: "game-controls" }, ...backward, play, ...forward, extras),
    speed: () => Number(speed.value),

    /**
     * @param {number} turn
     * @param {boolean} playing
     */
    setTurn(turn, playing) {
      at = slider.valueAsNumber = turn;
      styled(slider, { share: turn / Math.max(length, 1) });
      slider.setAttribute("aria-valuetext", `${turn} of ${length}`);
      counter.textContent = `${turn} / ${length}`;
      backward.forEach((control) => setAvailable(control, turn > 0));
      forward.forEach((control) => setAvailable(control, turn < length));
      const label = playing ? "Pause" : "Play";
      if (play.title === label) return;
      play.setAttribute("aria-label", (play.title = label));
      fill(play, icon(playing ? "pause" : "play"));
    },
  };
}
