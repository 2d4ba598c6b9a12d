// Running `kalah`, and reading what it wrote.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

export const PATIENT = ["--move-time", "1m", "--start-time", "1m"];

const children = [];
after(() => children.forEach((child) => child.kill()));

export function kalah(...args) {
  return execFileSync(process.env.KALAH, args, { encoding: "utf8", stdio: "pipe" });
}

export function startKalah(...args) {
  children.push(spawn(process.env.KALAH, args, { stdio: ["ignore", "pipe", "inherit"] }));
  return children.at(-1);
}

export async function serve(...args) {
  const server = startKalah("serve", "--port", "0", "--json", ...args);
  const [line] = await once(createInterface(server.stdout), "line");
  return JSON.parse(line).url;
}

/** Ends the server that was started last, and starts another at its address. */
export async function restart(url, ...args) {
  children.at(-1).kill();
  await once(children.at(-1), "exit");
  const server = startKalah("serve", "--port", new URL(url).port, "--json", ...args);
  await once(createInterface(server.stdout), "line");
}

export const reportOf = (run) => pathToFileURL(`${run}/report.html`).href;

export function loggedGames(run) {
  return readFileSync(`${run}/games.jsonl`, "utf8").trim().split("\n").map(JSON.parse);
}
