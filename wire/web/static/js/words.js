// Wording. As in games/wording.py, messages are marked in English and looked up in a catalogue.

import { preferences } from "./memory.js";

const LANGUAGES = ["en", "es", "pt"];
const LABELS = ["aria-label", "placeholder"];

/** @type {Map<string, string>} */
let catalogue = new Map();

/**
 * A message in the player's language. Values are put in as they are, and never read as a template.
 * @param {string} message
 * @param {Record<string, string | number>} values
 */
export function _(message, values = {}) {
  return (catalogue.get(message) ?? message).replace(/\{(\w+)\}/g, (_all, name) => String(values[name]));
}

/** Mark a message for the catalogue without wording it yet. @param {string} message */
export const N_ = (message) => message;

/** The language that the player chose, or else the browser's first that we speak. */
export function preferredLanguage() {
  const codes = [preferences.get("language"), ...navigator.languages].map((tag) => tag.split("-")[0]);
  return codes.find((code) => LANGUAGES.includes(code)) ?? "en";
}

/** The English in index.html, noted before anything is worded. @type {(() => void)[]} */
const fixed = [];
for (const element of document.querySelectorAll("[data-word]")) {
  const message = (element.textContent ?? "").trim().replace(/\s+/g, " ");
  fixed.push(() => (element.textContent = _(message)));
}
for (const label of LABELS) {
  for (const element of document.querySelectorAll(`[${label}]`)) {
    const message = element.getAttribute(label) ?? "";
    fixed.push(() => {
      element.setAttribute(label, _(message));
      if (element.matches("button")) element.setAttribute("title", _(message));
    });
  }
}

/** Reword the page. If the catalogue cannot be had, it stays as it is. @param {string} language */
export async function speak(language) {
  try {
    const messages = language === "en" ? {} : await (await fetch(`locale/${language}.json`)).json();
    catalogue = new Map(Object.entries(messages));
    document.documentElement.lang = language;
  } catch (error) {
    console.warn(`The ${language} catalogue did not load`, error);
  }
  fixed.forEach((reword) => reword());
  document.dispatchEvent(new Event("reworded"));
}

/** Run this whenever the language changes. @param {() => void} redraw */
export const onReworded = (redraw) => document.addEventListener("reworded", redraw);
