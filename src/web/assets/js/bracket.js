// A knockout's page has all its results. This hides them, and reveals one match at a time.

/** @param {string} selector @param {ParentNode} within */
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** @param {Element} tie */
function result(tie) {
  /** @param {string} selector */
  const text = (selector) => tie.querySelector(selector)?.textContent ?? "";
  const [winner, loser] = [text(".won .bot"), text(".side:not(.won) .bot")];
  const score = `${text(".won .points")} to ${text(".side:not(.won) .points")}`;
  return text(".how") === "as the better seed"
    ? `${winner} and ${loser} stay level, ${score}. ${winner} goes through as the better seed.`
    : `${winner} beats ${loser}, ${[score, text(".how")].join(" ").trim()}.`;
}

export function showBracket() {
  const rounds = all(".round").map((round) => all(".tie", round));
  const ties = rounds.flat().filter((tie) => tie.matches(":not(.bye):has(.won)"));
  const [caption, winner] = ["caption", "winner"].map((id) => document.getElementById(id));
  // The address holds the number of matches shown, so a reload gives nothing away.
  const shown = () =>
    Math.min(Math.max(Math.trunc(Number(location.hash.slice(1))) || 0, 0), ties.length);
  /** @param {number} count */
  const go = (count) => location.replace(`#${Math.min(Math.max(count, 0), ties.length)}`);

  function draw() {
    const count = shown();
    const [last, next] = [ties[count - 1], ties[count]];
    ties.forEach((tie, at) => {
      tie.classList.toggle("unplayed", at >= count);
      tie.classList.toggle("last", tie === last);
      tie.classList.toggle("next", tie === next);
    });
    rounds.slice(1).forEach((round, before) => {
      round
        .flatMap((tie) => all(".side", tie))
        .forEach((side, at) => {
          side.classList.toggle("unknown", rounds[before][at].classList.contains("unplayed"));
        });
    });
    if (caption) caption.textContent = last ? result(last) : "Press Next or the space bar.";
    if (winner) winner.hidden = Boolean(next);
    document.getElementById("back")?.setAttribute("aria-disabled", String(!last));
    for (const id of ["next", "all"]) {
      document.getElementById(id)?.setAttribute("aria-disabled", String(!next));
    }
    (last ?? next)?.firstElementChild?.scrollIntoView({ block: "center", inline: "center" });
  }

  document.getElementById("back")?.addEventListener("click", () => go(shown() - 1));
  document.getElementById("next")?.addEventListener("click", () => go(shown() + 1));
  document.getElementById("all")?.addEventListener("click", () => go(ties.length));
  addEventListener("keydown", (event) => {
    const isOnButton = event.key === " " && event.target instanceof HTMLButtonElement;
    if (isOnButton || event.altKey || event.ctrlKey || event.metaKey) return;
    // A presenter's remote control sends the page keys.
    const step = { " ": 1, ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      go(shown() + step);
    }
  });
  addEventListener("hashchange", draw);
  document.querySelector(".bracket-tools")?.removeAttribute("hidden");
  draw();
}
