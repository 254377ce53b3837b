"""Squares of a square board, numbered from 0 in reading order, and named as `B2`."""

import re
import unicodedata

from ...actors import Refused

__all__ = ["parse_square", "square_name"]

_SQUARE = re.compile(r"([a-z])[\s,-]*([0-9]{1,2})|([0-9]{1,2})[\s,-]*([a-z])")


def parse_square(text: str, size: int) -> int:
    """The square typed as `B2`, `b2`, `2b` or `b 2`. Refuses with the reason `no such square`."""
    if match := _SQUARE.fullmatch(unicodedata.normalize("NFKC", text).strip().lower()):
        column, row = ord(match[1] or match[4]) - ord("a"), int(match[2] or match[3]) - 1
        if column < size and 0 <= row < size:
            return row * size + column
    raise Refused("no such square")


def square_name(square: int, size: int) -> str:
    """The column's letter and the row's number."""
    row, column = divmod(square, size)
    return f"{chr(ord('A') + column)}{row + 1}"
