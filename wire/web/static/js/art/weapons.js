// The weapons. Each is drawn about the origin, pointing right.

import { at, INK, oval, picture, shape } from "./shapes.js";
/** @import {Pen} from "../types.js" */

/** @type {Record<string, (pen: Pen) => void>} */
const ART = {
  rocket(pen) {
    shape(pen, "M-6 0Q-11-9-15-6Q-13-3-11-2Q-18-2-17 0Q-18 2-11 2Q-13 3-15 6Q-11 9-6 0Z", "#58c45b", 1.2);
    shape(pen, "M-5-5.5Q4-5.5 14 0Q4 5.5-5 5.5Q-10 0-5-5.5Z", "#ff8a2b", 1.4);
    shape(pen, "M-2-5v3M2 4v-2.5M6-3v2", "", 0.9);
  },
  grenade(pen) {
    shape(pen, "M0-6Q0-12 6-13", "", 1.6);
    oval(pen, 0, 0, 7.5, 7.2, "#e0264d", 1.4);
    oval(pen, -2.6, -2.6, 2, 1.3, "#ffffffcc", 0, -0.7);
    shape(pen, "M7-17l1 3l3 1l-3 1l-1 3l-1-3l-3-1l3-1Z", "#ffd84d", 0.8, "#f07f1e");
  },
  cluster(pen) {
    oval(pen, 0, 0, 10.5, 8.5, "#8bdc6e", 1.4);
    shape(pen, "M-9 0H9M-8-2.5Q0-8 8-2.5M-8 2.5Q0 8 8 2.5", "", 1.9, "#238c4a");
  },
  pip(pen) {
    shape(pen, "M-6 0Q4-7 5 0Q4 7-6 0Z", INK, 1.2, "#ff6b81");
  },
  glove(pen) {
    shape(pen, "M-12-5h6v10h-6Z", "#fff", 1.3);
    shape(pen, "M-7-5Q-5-9 4-8Q12-7 12 0Q12 8 3 8Q-5 8-7 5Z", "#f0435a", 1.4);
    shape(pen, "M-3-3Q4-5 4-1Q3 2-1 1", "", 1.1);
  },
};

/** @param {Pen} pen @param {string} weapon */
export const drawWeapon = (pen, weapon) => (ART[weapon] ?? ART.grenade)(pen);

/** @param {string} weapon */
export const weaponIcon = (weapon) =>
  picture(40, 36, (pen) =>
    at(
      pen,
      20,
      weapon === "grenade" ? 23 : 18,
      () => drawWeapon(pen, weapon),
      1.3,
      weapon === "rocket" ? -0.6 : 0,
    ),
  );
