"""Ouija: a channel spells an answer together, one character each."""
