// Small DOM helpers. Text only ever goes in as text nodes, so players' words are never markup.

/**
 * The element with this id, which must be of this kind.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`#${id} is not a ${kind.name}`);
  return element;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);
/** @param {string} id */
export const button = (id) => find(id, HTMLButtonElement);
/** @param {string} id */
export const input = (id) => find(id, HTMLInputElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * Set an element's text, leaving it alone if it is the same, so that screen readers do not repeat it.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  const element = part(id);
  if (element.textContent !== text) element.textContent = text;
}

/** @param {"welcome" | "lobby" | "terrains" | "match"} screen */
export function showScreen(screen) {
  if (showing(screen)) return;
  document.body.dataset.screen = screen;
  for (const each of document.querySelectorAll("main > section")) {
    each.toggleAttribute("hidden", each.id !== screen);
  }
  part(screen).focus();
}

/** @param {string} screen */
export const showing = (screen) => document.body.dataset.screen === screen;

/** Show a short notice, which goes by itself. @param {string} text */
export function toast(text, seconds = 5) {
  const notice = make("p", {}, text);
  part("toasts").replaceChildren(notice);
  setTimeout(() => notice.remove(), seconds * 1000);
}

/** The link to this page with one value in its fragment. @param {string} key @param {string} value */
export const linkTo = (key, value) =>
  new URL(`#${new URLSearchParams({ [key]: value })}`, location.href).href;
