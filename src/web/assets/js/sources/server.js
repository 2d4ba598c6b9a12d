// Data from `kalah serve`.

import { unpackGame } from "../game/timeline.js";
import { listedGame } from "./rows.js";

export class HttpError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {object} [body] with one, the request is a POST
 * @param {RequestInit} [options]
 * @returns {Promise<any>}
 */
export async function callApi(path, body, options = {}) {
  const post = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, { ...post, ...options }).catch(() => {
    throw new Error("The server does not answer. Is `kalah serve` still running?");
  });
  if (!response.ok) throw new HttpError(await response.text(), response.status);
  return response.json();
}

/**
 * @param {Rules} rules
 * @returns {Promise<Lessons>}
 */
export function lessonsFor(rules) {
  return callApi(`lessons?${new URLSearchParams(Object.entries(rules))}`);
}

/**
 * @param {() => RunSummary} run
 * @returns {RunSource}
 */
export function serverSource(run) {
  return {
    live: true,
    notice: null,
    run,
    lessons: () => lessonsFor(run().rules),
    meetings: () => callApi("meetings"),
    profile: (bot) => callApi(`bots/${bot}`),

    async games(query) {
      const given = Object.entries(query).filter(([, value]) => value !== undefined);
      /** @type {GameList} */
      const { total, rows } = await callApi(`games?${new URLSearchParams(given)}`);
      return { total, games: rows.map((row) => listedGame(row)) };
    },

    async replay(id) {
      /** @type {GameReplay} */
      const { row, pack } = await callApi(`games/${encodeURIComponent(id)}`);
      return { game: listedGame(row), timeline: unpackGame(pack, 0) };
    },
  };
}
