// Plays the host's SWF in Ruffle, and leads the socket that it opens to this server's /ws.
"use strict";

function socketProxy() {
  const proxyUrl = new URL("ws", location.href).href.replace(/^http/, "ws");
  const given = /^(.+):(\d+)$/.exec(document.body.dataset.swfServer);
  if (given) return [{ host: given[1], port: Number(given[2]), proxyUrl }];
  return [location.hostname, "localhost", "127.0.0.1"].map((host) => ({ host, port: 8080, proxyUrl }));
}

// Ruffle tells only the console when a game dials an address that has no proxy.
function explainWrongAddress() {
  const log = console.log;
  console.log = (...parts) => {
    log(...parts);
    const dialled = /Missing WebSocket proxy for host (\S+), port (\d+)/.exec(parts.join(" "));
    if (!dialled) return;
    const notice = document.getElementById("notice");
    notice.textContent = `This game cannot connect. Start the server with --swf-server ${dialled[1]}:${dialled[2]}`;
    notice.hidden = false;
  };
}

explainWrongAddress();
const player = window.RufflePlayer.newest().createPlayer();
document.body.append(player);
player.ruffle().load({
  url: "classic/game.swf",
  socketProxy: socketProxy(),
  autoplay: "on",
  letterbox: "on",
  logLevel: "warn",
  // The sites that an old game links to may have changed hands.
  openUrlMode: "confirm",
});
