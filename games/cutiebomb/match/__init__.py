"""A match: relayed between Flash clients, or refereed between browsers."""
