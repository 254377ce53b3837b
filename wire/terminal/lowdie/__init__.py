"""`lowdie chat`: Lowdie in a terminal, or through a pipe."""

import os
import sys
from pathlib import Path


def chat(
    *, game: str | None, lang: str | None, seed: int | None, player: str | None, data_dir: Path | None
) -> None:
    """Play until the person leaves. Every move is stored as it is made, so any way of leaving is safe."""
    try:
        # Imported here so that Ctrl-C is quiet during the imports too.
        from .session import play

        play(game, lang, seed, player, data_dir)
    except (KeyboardInterrupt, EOFError):
        pass
    except BrokenPipeError:
        # Or Python would complain as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
