import pytest

from . import games
from .bot_process import BotProcess
from .people import Group, Person


@pytest.mark.parametrize("webhook", [False, True], ids=["polling", "webhook"])
def test_every_game_is_played_to_its_end_and_counted_once(api, tmp_path, webhook):
    ann, early = Person(api, 1), Person(api, 2)
    early.send("/start")
    with BotProcess(api, tmp_path, webhook=webhook) as bot:
        api.wait(early.writes)  # What waited while the bot was down is kept.
        outcomes = {title: play(ann) for title, play in games.GAMES.items()}
        assert all(outcomes.values())
        scores = ann.say("/stats")
        for title, outcome in outcomes.items():
            assert games.score(title, [outcome]) in scores
        api.wait_confirmed()
        api.wait(lambda: None not in api.presses.values())
        assert bot.stop() == 0
        assert "WARNING" not in bot.output and "ERROR" not in bot.output
    assert bool(api.webhook) == webhook, "a host that sleeps when idle is woken by the webhook"


@pytest.mark.parametrize("title", games.GAMES)
def test_every_game_is_played_in_a_group_with_buttons_alone(person, group, title):
    ann = person(group=group())
    assert games.GAMES[title](ann)
    assert [call.method for call in ann.writes()].count("sendMessage") == 1


def test_at_the_real_limits_a_burst_is_spread_out_and_earns_no_429(api, tmp_path):
    api.speed = api.flood.speed = 1
    with BotProcess(api, tmp_path):
        friends = Group(api, -1)
        crowd = [Person(api, n) for n in range(1, 46)] + [Person(api, n, group=friends) for n in (1, 2)]
        for person in [*crowd, crowd[0]]:
            person.send("/start@LowdieTestBot")
        api.wait(lambda: len(api.called("sendMessage")) >= len(crowd) + 1)
    assert {call.status for call in api.called("sendMessage")} == {200}
