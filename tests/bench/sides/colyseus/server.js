// Colyseus: a room for each match, which checks the turn and sends each recording to both players.
// node server.js PORT [bare]. With "bare" rooms have no state, and look for changes to it once a second.
import { Room, Server } from "@colyseus/core";
import { schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const [port, bare] = process.argv.slice(2);
const Player = schema({ name: "string", avatar: "string" });
const State = schema({ terrain: "string", players: { map: Player } });

class Match extends Room {
  maxClients = 2;
  lastMover = null;

  onCreate() {
    if (bare) this.patchRate = 1000; // With null, each room would get a 60 Hz timer instead.
    else this.state = new State({ terrain: "1" });
    this.onMessage("recording", (client, recording) => {
      if (client === this.lastMover) return client.send("bad", "it is your opponent's turn");
      this.lastMover = client;
      this.broadcast("recording", recording);
    });
  }

  onJoin(client, { name, avatar }) {
    if (!bare) this.state.players.set(client.sessionId, new Player({ name, avatar }));
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("match", Match);
await server.listen(Number(port), "127.0.0.1");
console.log("listening");
