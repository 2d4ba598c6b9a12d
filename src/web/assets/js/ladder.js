// A ladder's pages work without this. It signs in from a link, and keeps the `.live` parts fresh.

import { keepingFocus } from "./page/dom.js";
import { replaceAddress } from "./page/links.js";
import { themeSwitch } from "./page/theme.js";

const REFRESH_MILLISECONDS = 3000;

function signInFromLink() {
  const form = document.querySelector("form#sign-in");
  const field = form?.querySelector("input");
  const token = location.hash.slice(1);
  if (!(form instanceof HTMLFormElement && field && token) || location.pathname !== "/sign-in") {
    return;
  }
  field.value = token;
  replaceAddress(location.pathname);
  // A classmate's link must not change whose uploads these are without a click.
  if (!document.getElementById("signed-in")) form.submit();
}

function refresh() {
  const again = () => setTimeout(refresh, REFRESH_MILLISECONDS);
  if (document.hidden) return again();
  // Unlike fetch, this gives a document without making markup from a string.
  const request = new XMLHttpRequest();
  request.open("GET", location.pathname + location.search);
  request.setRequestHeader("X-Kalah-Refresh", "1");
  request.responseType = "document";
  request.addEventListener("loadend", () => {
    for (const part of document.querySelectorAll(".live")) {
      const fresh = request.status === 200 && request.responseXML?.getElementById(part.id);
      if (fresh && !fresh.isEqualNode(part)) keepingFocus(part, () => replaceContent(part, fresh));
    }
    if (request.status === 401) location.reload();
    else again();
  });
  request.send();
}

/** @param {Element} part @param {Element} fresh */
function replaceContent(part, fresh) {
  part.replaceChildren(...fresh.childNodes);
}

export function showLadder() {
  document.querySelector("header")?.append(themeSwitch());
  signInFromLink();
  addEventListener("hashchange", signInFromLink);
  addEventListener("submit", (event) => {
    const question = event.submitter?.dataset.confirm;
    if (question && !confirm(question)) event.preventDefault();
  });
  if (document.querySelector(".live")) setTimeout(refresh, REFRESH_MILLISECONDS);
}
