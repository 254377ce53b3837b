"""One question put to a person: how it looks, and which event an answer to it means."""

from dataclasses import dataclass

import msgspec

from ...actors import Data, Refused
from ..wording import Catalogue
from .commands import fold
from .module import Action, Input, Wording
from .screen import Choice, Screen

CATALOGUE = Catalogue(__file__)
LONGEST_TEXT = 200
_ROW_CHARACTERS = 24


class Hint(Exception):
    """Input is refused. The text is for the person, in their language."""


@dataclass(frozen=True)
class Prompt:
    state: Data
    action: Action
    wording: Wording
    language: str

    @property
    def events(self) -> list[Data]:
        """The events that have buttons, in reading order."""
        if isinstance(self.action, Input):
            return [event for row in self.action.grid for event in row]
        return list(self.action.events)

    def screen(self, move: int) -> Screen:
        state, wording, _ = self.state, self.wording, self.wording.words(self.language)
        if not (self.events or isinstance(self.action, Input)):
            raise ValueError("a Select with no events would leave the game stuck")
        choices = [Choice(n, wording.label(state, event, _)) for n, event in enumerate(self.events, 1)]
        if isinstance(self.action, Input):
            widths = [len(row) for row in self.action.grid]
        elif len(choices) <= 3 and sum(len(choice.label) for choice in choices) <= _ROW_CHARACTERS:
            widths = [len(choices)]
        else:
            widths = [1] * len(choices)
        remaining = iter(choices)
        screen = Screen(
            move,
            self.language,
            _(wording.title),
            tuple(wording.show(state, _)),
            wording.ask(state, _),
            tuple(tuple(next(remaining) for _column in range(width)) for width in widths),
            typed=isinstance(self.action, Input),
        )
        # A plug-in's ill-typed screen must fail here, where it costs one move, and not in a channel.
        return msgspec.json.decode(msgspec.json.encode(screen), type=Screen)

    def read(self, text: str) -> Data:
        """The event that this text means. Raises `Hint`."""
        _ = CATALOGUE.words(self.language)
        if len(text) > LONGEST_TEXT:
            raise Hint(_("That is too long for me to read."))
        if isinstance(self.action, Input):
            try:
                return self.action.parse(text.strip())
            except Refused as refusal:
                raise self.hint(refusal) from None
        events, wanted = self.events, fold(text)
        # Labels come before numbers, so that a button labelled "3" is what typing 3 means.
        for language in (self.language, "en"):
            words = self.wording.words(language)
            for event in events:
                label = self.wording.label(self.state, event, words)
                if wanted and wanted in map(fold, (label, *self.wording.names(self.state, event, words))):
                    return event
        if text.strip().isdecimal() and 1 <= int(text.strip()) <= len(events):
            return events[int(text.strip()) - 1]
        raise Hint(
            _(
                "I didn't get that. Pick a choice by its name, or its number from 1 to {last}.",
                last=len(events),
            )
        )

    def hint(self, refusal: Refused) -> Hint:
        """A module's refusal, in words."""
        return Hint(self.wording.hint(refusal.reason, self.wording.words(self.language)))
