import pytest

from parlour.games import catalogues
from parlour.games.ouija import commands, words
from parlour.games.ouija.effects import Say
from parlour.games.wording import LANGUAGES
from parlour.tests.support import ROOT

from .room import RULES

TOPICS = {*words.PLAIN, *words.OPENINGS, *commands.QUERIES, "vote_open", "elsewhere", "languages"} - {
    "history"
}


@pytest.mark.parametrize("folder", ["games/ouija", "wire/discord", "wire/terminal"])
def test_every_message_is_translated_with_its_placeholders(folder):
    assert catalogues.problems(ROOT / folder) == []


@pytest.mark.parametrize("topic", sorted(TOPICS))
def test_every_topic_has_words_of_its_own_in_each_language(topic):
    voice = words.Voice(RULES, "ouija!", ["ouija"])
    texts = {"\n".join(voice.say(Say(topic, 1, status="idle"), language)) for language in LANGUAGES}
    assert len(texts) == len(LANGUAGES)
    assert not any("{" in text for text in texts)


def test_help_lists_every_command():
    lines = words.Voice(RULES, "o!").say(Say("help", 1), "en")
    assert {line.partition(":")[0] for line in lines if line.startswith("o!")} == {
        f"o!{name}" for name in commands.NAMES
    }
