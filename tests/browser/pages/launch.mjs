// The system's browsers, kept from talking to any other machine.

import { createRequire } from "node:module";

/** Loads one of the npm packages, which are installed in `.config/`. */
export const requirePackage = createRequire(new URL("../../../.config/", import.meta.url));

export function launchChromium() {
  return requirePackage("playwright-core").chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** Playwright needs a patched Firefox, and Puppeteer drives an ordinary one. */
export function launchFirefox() {
  return requirePackage("puppeteer-core").launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    extraPrefsFirefox: { "ui.prefersReducedMotion": 1 },
  });
}
