"""How people reach a game: sockets, the web, terminals and chat platforms."""
