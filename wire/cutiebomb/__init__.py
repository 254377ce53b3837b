"""How clients reach Cutie Bomb: NUL-ended XML frames over a socket."""
