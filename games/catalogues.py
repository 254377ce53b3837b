"""Keeps catalogues in step with the source: `python -m parlour.games.catalogues FOLDER...`."""

import argparse
import ast
import re
import string
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Message
from babel.messages.pofile import PoFileError, escape, read_po

from .wording import LANGUAGES

Forms = tuple[str, ...]
"""A message, or its singular and plural."""

# A web page marks a message as _("...") or N_("...") in scripts, and by data-word or a label in HTML.
PAGE_MARKS = {
    ".js": r'\bN?_\(\s*"([^"]+)"',
    ".html": r'data-word\s*>([^<]+)<|(?:aria-label|placeholder)="([^"]+)"',
}
HEADER = """msgid ""
msgstr ""
"Language: {language}\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\\n"
"""


def sources(folder: Path) -> Iterator[Path]:
    """The source files whose messages belong in this folder's catalogues."""
    yield from sorted(path for path in folder.iterdir() if path.suffix in (".py", *PAGE_MARKS))
    for inner in sorted(folder.iterdir()):
        if inner.is_dir() and not inner.name.startswith(".") and not (inner / "locale").is_dir():
            yield from sources(inner)


def marked(path: Path) -> Iterator[tuple[Forms, set[str] | None]]:
    """Each message that a file marks, with the names of the values given to it where those are known."""
    if pattern := PAGE_MARKS.get(path.suffix):
        for match in re.finditer(pattern, path.read_text(encoding="utf-8")):
            yield (" ".join(match[match.lastindex or 0].split()),), None
        return
    calls = [node for node in ast.walk(ast.parse(path.read_bytes(), path)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        marker = ast.unparse(call.func)
        count = {"_": 1, "N_": 1, "_.plural": 2}.get(marker, 0)
        forms = tuple(str(arg.value) for arg in call.args[:count] if isinstance(arg, ast.Constant))
        if count and len(forms) == count:
            names = {keyword.arg or "**" for keyword in call.keywords} | ({"n"} if count == 2 else set())
            yield forms, None if marker == "N_" or "**" in names else names


def read(path: Path) -> dict[Forms, Forms]:
    """A catalogue's messages, each with its translation. A fuzzy one counts as untranslated."""
    if not path.is_file():
        return {}
    with path.open("rb") as file:
        messages: list[Message] = [message for message in read_po(file, abort_invalid=True) if message.id]
    return {_forms(message.id): () if message.fuzzy else _forms(message.string) for message in messages}


def problems(folder: Path) -> list[str]:
    """Every missing, unused or untranslated message, and every placeholder out of step."""
    found = []
    used = set()
    for path in sources(folder):
        for forms, given in marked(path):
            used.add(forms)
            if given is not None and not _placeholders(*forms) <= given:
                found.append(f"{path}: {forms[0]!r} is not given all of its placeholders")
    for language in LANGUAGES:
        path = folder / "locale" / f"{language}.po"
        catalogue = read(path)
        found += [f"{path}: {forms[0]!r} is not used" for forms in catalogue if forms not in used]
        for forms in sorted(used):
            texts = catalogue.get(forms, ())
            if len(texts) != len(forms) or not all(texts):
                found.append(f"{path}: {forms[0]!r} is missing")
            elif any(_placeholders(a) != _placeholders(b) for a, b in zip(forms, texts, strict=True)):
                found.append(f"{path}: {forms[0]!r} has other placeholders in translation")
    return found


def update(folder: Path) -> None:
    """Rewrite the folder's catalogues with the source's messages, keeping their translations."""
    used = dict.fromkeys(forms for path in sources(folder) for forms, _given in marked(path))
    (folder / "locale").mkdir(exist_ok=True)
    for language in LANGUAGES:
        path = folder / "locale" / f"{language}.po"
        known = read(path)
        entries = [HEADER.format(language=language)]
        for forms in used:
            texts = forms if language == "en" else known.get(forms) or ("",) * len(forms)
            keys = ["msgid", "msgstr"] if len(forms) == 1 else ["msgid", "msgid_plural", *_PLURALS]
            entries.append("".join(f"{k} {escape(t)}\n" for k, t in zip(keys, forms + texts, strict=True)))
        path.write_text("\n".join(entries), encoding="utf-8")


_PLURALS = ("msgstr[0]", "msgstr[1]")


def _forms(value: str | list[str] | tuple[str, ...] | None) -> Forms:
    return (value,) if isinstance(value, str) else tuple(value or ())


def _placeholders(*texts: str) -> set[str]:
    parse = string.Formatter().parse
    return {name for text in texts for _text, name, _spec, _conversion in parse(text) if name is not None}


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m parlour.games.catalogues", description="Bring FOLDER/locale/ in step with the source."
    )
    parser.add_argument("folders", metavar="FOLDER", nargs="+", type=Path)
    folders = parser.parse_args().folders
    for folder in folders:
        try:
            update(folder)
        except (OSError, SyntaxError, PoFileError) as error:
            sys.exit(f"Cannot update the catalogues of {folder}: {error}")
    sys.exit("\n".join(problem for folder in folders for problem in problems(folder)) or None)


if __name__ == "__main__":
    main()
