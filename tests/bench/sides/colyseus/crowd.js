// The load for server.js, on the timetable of `cutiebomb loadtest`: node crowd.js PORT.
// Answers each line of input, "seat MATCHES" or "play SECONDS INTERVAL", with a line of JSON.
import assert from "node:assert";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";

const SEATING_AT_ONCE = 20;
const GRACE_MS = 5000;
const ACTION = { type: "walk", cutie: 1, x: 412, y: 236, frame: 0 };
const client = new Client(`ws://127.0.0.1:${process.argv[2]}`);
const matches = [];
let latencies = [];

class Match {
  delivered = 0;
  heard = new Set();
  due = [];

  constructor(rooms) {
    this.rooms = rooms;
    for (const room of rooms) room.onMessage("recording", (recording) => this.hear(room, recording));
  }

  move(due) {
    if (this.due.push(due) === 1) this.send();
  }

  send() {
    const side = this.delivered % 2;
    this.rooms[side].send("recording", { playerNum: side + 1, turn: this.delivered, actions: [ACTION] });
  }

  hear(room, recording) {
    assert(recording.turn === this.delivered && recording.actions[0].x === ACTION.x && !this.heard.has(room));
    if (this.heard.add(room).size < 2) return;
    this.heard.clear();
    this.delivered++;
    latencies.push(performance.now() - this.due.shift());
    if (this.due.length) this.send();
  }
}

async function seat(count) {
  const seatSome = async () => {
    while (count-- > 0) {
      const first = await client.create("match", { name: `load-${count}-0`, avatar: "1" });
      const second = await client.joinById(first.roomId, { name: `load-${count}-1`, avatar: "1" });
      matches.push(new Match([first, second]));
    }
  };
  await Promise.all(Array.from({ length: SEATING_AT_ONCE }, seatSome));
  return {};
}

async function play(seconds, interval) {
  const offsets = matches.map(() => Math.random() * interval).sort((a, b) => a - b);
  const start = performance.now();
  latencies = [];
  let moves = 0;
  for (; ; moves++) {
    const index = moves % matches.length;
    const at = offsets[index] + Math.floor(moves / matches.length) * interval;
    if (at >= seconds) break;
    const due = start + at * 1000;
    while (performance.now() < due) await sleep(due - performance.now());
    matches[index].move(due);
  }
  while (latencies.length < moves && performance.now() < start + seconds * 1000 + GRACE_MS) await sleep(5);
  latencies.sort((a, b) => a - b);
  const at = (share) => latencies[Math.ceil(latencies.length * share) - 1];
  const delivered = latencies.length;
  return { delivered, lost: moves - delivered, latency_ms: { p50: at(0.5), p99: at(0.99), max: at(1) } };
}

for await (const line of createInterface({ input: process.stdin })) {
  const [command, ...numbers] = line.split(" ");
  console.log(JSON.stringify(await { seat, play }[command](...numbers.map(Number))));
}
process.exit();
