// The card that says who won.

import { portrait } from "../art/cuties.js";
import { input, linkTo, part, write } from "../dom.js";
import { nameOf } from "../names.js";
import { _, N_ } from "../words.js";
/** @import {World} from "../field/world.js" */

/** @type {Record<string, string>} */
const REASONS = {
  knockout: N_("{name} has no cuties left."),
  surrender: N_("{name} surrendered."),
  left: N_("{name} left the match."),
  timeout: N_("{name} missed three turns in a row."),
};

/**
 * Show the result, or hide the card if there is none.
 * @param {World} world
 * @param {number | undefined} mySide
 * @param {string} matchId
 */
export function showResult({ status: { result }, players }, mySide, matchId) {
  part("result").hidden = !result;
  if (!result) return;
  const { winner, reason } = result;
  if (winner === null) {
    write("result-title", _("A draw!"));
    write("result-reason", _("Nobody is left standing."));
  } else {
    write(
      "result-title",
      winner === mySide ? _("You win!") : _("{name} wins!", { name: nameOf(players[winner]) }),
    );
    write("result-reason", _(REASONS[reason] ?? "", { name: nameOf(players[1 - winner]) }));
  }
  const faces = players.map((player, side) => {
    const face = portrait(player, { side, facing: side ? -1 : 1, mood: side === winner ? "happy" : "sad" });
    face.classList.toggle("winner", side === winner);
    return face;
  });
  part("result-faces").replaceChildren(...faces);
  input("replay-link").value = linkTo("replay", matchId);
  part("watch-replay").setAttribute("href", linkTo("replay", matchId));
}
