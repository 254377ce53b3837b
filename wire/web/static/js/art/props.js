// Things that grow on the land, for looks alone. Each stands on the origin.

import { at, oval, shape, TAU } from "./shapes.js";
/** @import {Pen} from "../types.js" */

/** @type {Record<string, (pen: Pen) => void>} */
export const PROPS = {
  flower(pen) {
    shape(pen, "M0 2Q-2-5 0-11", "", 1.5, "#2f8f46");
    for (let i = 0; i < 5; i++)
      oval(pen, Math.cos((i * TAU) / 5) * 3, -12 + Math.sin((i * TAU) / 5) * 3, 2.3, 2.3, "#ffe14d");
    oval(pen, 0, -12, 1.7, 1.7, "#f08c1e");
  },
  tuft: (pen) => shape(pen, "M-6 3L-8-7L-3-2L0-11L2-2L8-8L6 3Z", "#55b84a", 0),
  toadstool(pen) {
    shape(pen, "M-2 3v-10h4v10Z", "#fff3dc", 0);
    shape(pen, "M-8-6Q-7-15 0-15T8-6Z", "#ef5560", 0);
    oval(pen, -3, -10, 1.6, 1.4, "#fff");
    oval(pen, 3, -11, 1.2, 1.2, "#fff");
  },
  tree(pen) {
    shape(pen, "M-6 8Q-2-15-4-42h8Q2-15 6 8Z", "#946243", 0);
    for (const [x, y, r] of [
      [-17, -46, 16],
      [17, -47, 17],
      [0, -60, 22],
    ])
      oval(pen, x, y, r, r, "#46a858");
    oval(pen, -6, -65, 13, 12, "#67c469");
    for (const [x, y] of [
      [-17, -44],
      [8, -62],
      [19, -44],
    ])
      oval(pen, x, y, 2.6, 2.6, "#ff7d7d");
  },
  palm(pen) {
    shape(pen, "M0 6Q-3-35 10-68", "", 7, "#b07c4c");
    for (const turn of [-3.3, -2.6, -1.7, -0.7, 0.1]) {
      at(pen, 10, -68, () => shape(pen, "M0 0Q18-15 38 5Q18-1 0 0Z", "#25a567", 2, "#25a567"), 1, turn);
    }
    for (const x of [6, 14]) oval(pen, x, -64, 4, 4, "#6f4630");
  },
  shell: (pen) => shape(pen, "M0 2L-7-4Q0-13 7-4ZM0 2L-2.5-8M0 2L2.5-8", "#ffc2cf", 1, "#d9788f"),
  cactus(pen) {
    shape(pen, "M0 4V-40M0-14H-8Q-12-14-12-19V-27M0-21H8Q12-21 12-25V-33", "", 8, "#3d9468");
    shape(pen, "M-1 0V-39", "", 1.4, "#79c68c");
    oval(pen, 1, -45, 3.5, 2.8, "#ff7fa8");
  },
  rock: (pen) => shape(pen, "M-9 4L-7-4L-1-8L6-5L9 4Z", "#a8574a", 2, "#a8574a"),
  pine(pen) {
    shape(pen, "M0 6V-12", "", 5, "#54466b");
    shape(pen, "M-19-9L-8-27H-14L-5-41H-9L0-58L9-41H5L14-27H8L19-9Z", "#2f7f86", 2, "#2f7f86");
    shape(pen, "M-7-44L0-58L7-44L2-46L-1-43ZM-12-28l5-6l4 5ZM5-12l6-9l6 10Z", "#f2fbff", 2, "#f2fbff");
  },
  crystal: (pen) => shape(pen, "M-5 4L-9-8L-4-5L0-17L4-6L9-10L5 4Z", "#b8f3ff", 1, "#fff"),
  candle(pen) {
    shape(pen, "M-4 5V-38H4V5Z", "#8fd8f5", 0);
    shape(pen, "M-3-5l6-4M-3-17l6-4M-3-29l6-4", "", 2.5, "#fff");
    oval(pen, 0, -46, 13, 13, "#fff3a655");
    shape(pen, "M0-55Q9-41 0-39Q-9-41 0-55Z", "#ffb52e", 0);
  },
  berry(pen) {
    shape(pen, "M0-16Q10-7 8 0Q0 5-8 0Q-10-7 0-16Z", "#ee3f5d", 0);
    shape(pen, "M-3-6v1M3-7v1M0-2v1M0-11v1", "", 1.2, "#ffe9a8");
  },
  cream: (pen) => shape(pen, "M-9 3Q-12-4-5-6Q-6-11 1-15Q1-10 5-7Q12-4 9 3Z", "#fff", 1, "#f1cfdc"),
};
