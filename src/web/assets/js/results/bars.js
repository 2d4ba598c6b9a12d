// Small drawings inside tables. Each stands beside the numbers that it shows.

import { h, screenReaderText, styled } from "../page/dom.js";
import { signed } from "../page/format.js";

/**
 * Draws ratings on one scale, with zero marked.
 * @param {BotRow[]} bots
 */
export function ratingScale(bots) {
  const ends = bots.flatMap(({ rating }) => (rating ? [rating.low, rating.high] : []));
  const [least, most] = [Math.min(-50, ...ends), Math.max(50, ...ends)];
  /** @param {number} elo */
  const along = (elo) => (100 * (elo - least)) / (most - least);
  /** @param {Rating} rating */
  return (rating) => {
    const { elo, low, high } = rating;
    const bar = h(
      "span",
      { class: "interval", title: ratingRange(rating) },
      screenReaderText(ratingRange(rating)),
    );
    return styled(bar, { low: along(low), high: along(high), middle: along(elo), zero: along(0) });
  };
}

/** @param {Rating} rating */
export function ratingRange({ low, high }) {
  return `${signed(low)} to ${signed(high)}`;
}

/** @param {number} share from 0 to 1 */
export function shareBar(share) {
  return styled(h("span", { class: "share", "aria-hidden": "true" }), { share });
}
