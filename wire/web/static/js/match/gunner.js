// The player's hands during a turn: the aim, the charge, and the moves that they send.

import { clamp } from "../art/shapes.js";
/** @import {Field} from "../field/field.js" */
/** @import {Scene, Send} from "../types.js" */

/** A stride takes this long to show. */
const STRIDE_MS = 130;
/** A press shorter than this is a tap. */
const HOLD_MS = 220;
const FULL_CHARGE_MS = 1700;
/** The referee's costs, known here only to grey out the buttons. */
const COSTS = { walk: 12, jump: 48 };

export class Gunner {
  weapon = "rocket";
  /** The move that the server has yet to answer, if any. */
  pending = "";
  /** Each cutie keeps its aim from turn to turn. @type {Map<number, {lift: number, power: number}>} */
  #aims = new Map();
  #facing = 1;
  #readyFor = 0;
  /** The newest that the server said, which may be ahead of what is shown. */
  #latest;
  #walking = 0;
  #charging = 0;

  /** @param {Field} field @param {number} side @param {Send} send @param {() => void} changed */
  constructor(field, side, send, changed) {
    this.field = field;
    this.side = side;
    this.send = send;
    this.changed = changed;
    this.#latest = { ...field.world.status.turn };
  }

  /** Whether it is this player's turn, both on the server and on the screen. */
  get ready() {
    const { turn, result } = this.field.world.status;
    const spent = this.pending === "fire" || this.pending === "pass";
    return !result && !spent && turn.side === this.side && turn.number === this.#latest.number;
  }

  /** `lift` is in degrees above the horizon. */
  get aim() {
    const { cutie } = this.field.world.status.turn;
    const aim = this.#aims.get(cutie) ?? { lift: 45, power: 60 };
    if (this.ready) this.#aims.set(cutie, aim);
    return aim;
  }

  get ammo() {
    return this.field.world.status.ammo[this.side];
  }

  /** @param {"walk" | "jump"} kind */
  can(kind) {
    return this.ready && this.#latest.stamina >= COSTS[kind];
  }

  /** The server has answered, or told of a move that is not ours. @param {Scene} scene */
  heard({ kind, status, stamina = 0 }) {
    if (status || kind === this.pending) this.pending = "";
    this.#latest = status
      ? { ...status.turn, ...(status.result && { number: -1 }) }
      : { ...this.#latest, stamina };
  }

  /** Bring the cutie's pose and the controls into line with the aim. */
  update() {
    const { world } = this.field;
    if (!this.ready) {
      this.release();
    } else {
      if (this.#readyFor !== world.status.turn.number) this.#takeTurn();
      const { lift, power } = this.aim;
      world.active.facing = this.#facing;
      world.aim = { weapon: this.weapon, power, angle: ((this.#facing > 0 ? lift : 180 - lift) + 360) % 360 };
    }
    this.field.redraw();
    this.changed();
  }

  /** @param {{lift?: number, power?: number, facing?: number, weapon?: string}} wanted */
  adjust({ lift = this.aim.lift, power = this.aim.power, facing = this.#facing, weapon = this.weapon }) {
    if (!this.ready) return;
    Object.assign(this.aim, {
      lift: clamp(Math.round(lift), -90, 90),
      power: clamp(Math.round(power), 1, 100),
    });
    this.#facing = facing;
    if (this.ammo[weapon] !== 0) this.weapon = weapon;
    this.update();
  }

  /** Walk until `stopWalking`. A tap the other way only turns the cutie round. @param {number} direction */
  startWalking(direction) {
    this.stopWalking();
    if (!this.ready) return;
    let due = performance.now() + (direction === this.#facing ? 0 : HOLD_MS);
    const stride = () => {
      // One stride ahead of the screen hides the round trip.
      if (performance.now() < due || this.pending || this.field.backlog > 1 || !this.can("walk")) return;
      due = performance.now() + STRIDE_MS;
      this.#move("walk", { direction });
    };
    this.#walking = setInterval(stride, 15);
    this.adjust({ facing: direction });
    stride();
  }

  stopWalking() {
    clearInterval(this.#walking);
  }

  jump() {
    if (this.can("jump") && !this.pending) this.#move("jump", { direction: this.#facing });
  }

  /** Held, the power climbs from nothing. Tapped, it stays as it was set. */
  startCharging() {
    if (!this.ready || this.#charging) return;
    const from = performance.now() + HOLD_MS;
    this.#charging = setInterval(() => {
      const held = performance.now() - from;
      if (held > 0) this.adjust({ power: (100 * held) / FULL_CHARGE_MS });
    }, 16);
  }

  /** Fire, if a charge was begun. */
  stopCharging() {
    const { aim } = this.field.world;
    if (this.#charging && this.ready && aim) this.#move("fire", aim);
  }

  pass() {
    if (this.ready) this.#move("pass", {});
  }

  /** Let go of everything, without firing. */
  release() {
    this.stopWalking();
    clearInterval(this.#charging);
    this.#charging = 0;
  }

  #takeTurn() {
    const { status, active } = this.field.world;
    this.#readyFor = status.turn.number;
    this.#facing = active.facing;
    if (this.ammo[this.weapon] === 0) this.weapon = "rocket";
  }

  /** @param {string} kind @param {Record<string, string | number>} details */
  #move(kind, details) {
    this.pending = kind;
    this.send("move", { turn: this.#latest.number, kind, ...details });
    this.update();
  }
}
