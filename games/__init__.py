"""A folder per game: its rules as pure tables, and the actors that run them."""
