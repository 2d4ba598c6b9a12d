// Who plays: a person with a name, or a bot. The built-in bots go by their level.

import { field } from "../page/controls.js";
import { h } from "../page/dom.js";

/**
 * @param {Offer} lobby
 * @param {Seat[]} seats
 */
export function playerNames({ levels }, seats) {
  const names = seats.map(({ bot, name }) => {
    const level = levels.find((one) => one.bot === bot)?.level;
    return level ? `${level} bot (${bot})` : bot || name || "Player";
  });
  return names.map((name, player) => (names[0] === names[1] ? `${name} ${player + 1}` : name));
}

/**
 * @param {Offer} lobby
 * @param {string} label
 * @param {string} nameLabel
 */
export function createSeatChoice({ bots, levels }, label, nameLabel) {
  /** @type {(value: string, text: string) => HTMLElement} */
  const option = (value, text) => h("option", { value }, text);
  const own = bots.filter((bot) => !levels.some((level) => level.bot === bot));
  const select = h(
    "select",
    { change: showName },
    option("", "A person"),
    own.length > 0 && h("optgroup", { label: "Your bots" }, ...own.map((bot) => option(bot, bot))),
    h(
      "optgroup",
      { label: "Built-in bots" },
      ...levels.map(({ bot, level, habit }) => option(bot, `${level}: ${habit} (${bot})`)),
    ),
  );
  const name = h("input", { type: "text", maxlength: 40, placeholder: "Player" });
  const nameField = field(nameLabel, name);

  function showName() {
    nameField.hidden = select.value !== "";
  }

  return {
    element: h("div", { class: "seat-choice" }, field(label, select), nameField),

    /** @returns {Seat} */
    read: () => ({ bot: select.value, name: name.value.trim() }),

    /** @param {Seat} seat */
    write(seat) {
      select.value = !seat.bot || bots.includes(seat.bot) ? seat.bot : bots[0];
      name.value = seat.name;
      showName();
    },
  };
}
