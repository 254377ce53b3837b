"""Games and tools in a terminal."""
