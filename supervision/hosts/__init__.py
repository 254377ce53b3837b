"""Nodes on several hosts, joined by Redis or Valkey. Nothing here loads until it is asked for."""
