"""Cutie Bomb: a session per connection, a lobby per room and an actor per match."""
