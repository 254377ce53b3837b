"""Cutie Bomb's web door: our own game's files, the protocol over WebSocket, and the original in Ruffle."""
