// Building elements. Text only ever becomes a text node, so nothing a bot wrote can be markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes a function listens to the event that its key names
 * @param {Child[]} children
 */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0 || value === "") element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, leaving out the absent ones.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const present = children.filter((child) => child || child === 0);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : `${child}`)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return populate(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/**
 * Sets CSS variables. The content security policy forbids a `style` attribute.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Record<string, string | number> | Point} variables
 */
export function styled(element, variables) {
  for (const [name, value] of Object.entries(variables)) {
    element.style.setProperty(`--${name}`, String(value));
  }
  return element;
}

/** @param {string} text for screen readers only */
export function screenReaderText(text) {
  return h("span", { class: "visually-hidden" }, text);
}

/**
 * Redraws part of the page without taking the keyboard's place away.
 * @param {Element} region
 * @param {() => void} redraw
 */
export function keepingFocus(region, redraw) {
  const focused = document.activeElement;
  const link = region.contains(focused) ? focused?.getAttribute("href") : null;
  redraw();
  if (!link || focused === document.activeElement) return;
  const links = [...region.querySelectorAll("a")];
  links.find((other) => other.getAttribute("href") === link)?.focus({ preventScroll: true });
}

export function prefersReducedMotion() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
