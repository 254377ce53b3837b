// Each terrain's colours and scenery.

/**
 * @typedef {object} Theme
 * @property {string[]} sky From top to bottom.
 * @property {string} sun
 * @property {boolean} [night]
 * @property {string} cloud
 * @property {string[]} hills The far range, then the near one.
 * @property {number} peaks How high the ranges rise.
 * @property {string[]} soil From top to bottom.
 * @property {string[]} strata
 * @property {string[]} specks
 * @property {string[]} turf The top layer's light, its body and its shadow.
 * @property {string} edge
 * @property {string[]} water From the surface down.
 * @property {string} mote What the wind carries.
 * @property {string} tall
 * @property {string[]} small
 */

/** @type {Record<string, Theme>} */
const THEMES = {
  meadow: {
    sky: ["#54b4f5", "#a9e0fb", "#f0fbe8"],
    sun: "#fff4b0",
    cloud: "#ffffff",
    hills: ["#b3dfdc", "#94d3ae"],
    peaks: 1,
    soil: ["#c08a58", "#8a5a3e"],
    strata: ["#00000012", "#ffffff12"],
    specks: ["#dbb183", "#7a4e37", "#a9a29c"],
    turf: ["#b2ec6e", "#6fcb4f", "#3f9a45"],
    edge: "#54372f",
    water: ["#55c3ee", "#2a76cf"],
    mote: "#ffffff",
    tall: "tree",
    small: ["flower", "tuft", "flower", "tuft", "toadstool"],
  },
  islands: {
    sky: ["#27b2e6", "#97e9ee", "#fff6d6"],
    sun: "#fffbd9",
    cloud: "#ffffff",
    hills: ["#a5e2e0", "#79cfcb"],
    peaks: 0.5,
    soil: ["#efc581", "#c8905a"],
    strata: ["#a5622a1c", "#ffffff20"],
    specks: ["#fff0cf", "#bd8450", "#ffb3a8"],
    turf: ["#fffbe2", "#ffedb0", "#dfb46e"],
    edge: "#80542f",
    water: ["#3ee0d3", "#1283bd"],
    mote: "#ffffff",
    tall: "palm",
    small: ["shell", "tuft", "tuft"],
  },
  canyon: {
    sky: ["#6a4ba8", "#f0809a", "#ffd58a"],
    sun: "#fff0b8",
    cloud: "#ffc9c0",
    hills: ["#eb9d94", "#c97a8b"],
    peaks: 1.1,
    soil: ["#e0804e", "#9c4545"],
    strata: ["#6d1f2a2b", "#ffd9a12e"],
    specks: ["#f5b27c", "#8c3d3b"],
    turf: ["#ffe0a1", "#f7b86e", "#b95d3f"],
    edge: "#5b2838",
    water: ["#8f86dd", "#45398f"],
    mote: "#ffe3b8",
    tall: "cactus",
    small: ["rock"],
  },
  glacier: {
    sky: ["#171a4d", "#34479a", "#66b8c9"],
    sun: "#f4f7ff",
    night: true,
    cloud: "#6d7fc4",
    hills: ["#5284b8", "#406aa6"],
    peaks: 1.3,
    soil: ["#9fe0f7", "#5596dc"],
    strata: ["#ffffff26", "#2a54b31c"],
    specks: ["#e6faff", "#6cb2e6"],
    turf: ["#ffffff", "#eef8ff", "#7db9ea"],
    edge: "#263a7a",
    water: ["#3b82cf", "#141f5c"],
    mote: "#ffffff",
    tall: "pine",
    small: ["crystal"],
  },
  cake: {
    sky: ["#a995f2", "#f7c1ea", "#fff1dc"],
    sun: "#fffbe6",
    cloud: "#fff6fc",
    hills: ["#efc6ee", "#dfaee6"],
    peaks: 0.9,
    soil: ["#fbdb94", "#eab56c"],
    strata: ["#d9416399", "#fffaf0dd"],
    specks: ["#ff7fa8", "#6fcdf0", "#8bdc6e", "#ffffff"],
    turf: ["#ffd9e7", "#ff9cc2", "#d9648f"],
    edge: "#7c3f4b",
    water: ["#a46a48", "#55301f"],
    mote: "#ffffff",
    tall: "candle",
    small: ["berry", "cream"],
  },
};

/** @param {string} terrain */
export const themeOf = (terrain) => THEMES[terrain] ?? THEMES.meadow;
