"""`lowdie chat`: Lowdie in a terminal, or through a pipe."""

import gc
import logging
import signal
from pathlib import Path


def chat(
    *, game: str | None, lang: str | None, seed: int | None, player: str | None, data_dir: Path | None
) -> None:
    """Play until the person leaves. Every move is stored as it is made, so any way of leaving is safe."""
    # As Ctrl-C, so that the terminal is put back as it was.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Starting makes little garbage, and looking for it would delay the first prompt. `play` turns it on.
    gc.disable()
    try:
        # Imported here so that Ctrl-C is quiet during the imports too.
        from .session import play

        play(game, lang, seed, player, data_dir)
    except (KeyboardInterrupt, EOFError):
        # A signal that lands inside the prompt's event loop leaves it tasks to complain of.
        logging.getLogger("asyncio").disabled = True
