"""A client may send any data for a button."""

from random import Random

from parlour.tests.fuzzing import CASES, fuzz, garble


@fuzz
def test_every_press_is_answered_whatever_its_data_and_the_chat_goes_on(ann):
    dice = Random(1)
    ann.say("/start")
    user, move, _ = ann.data(0).split(":")
    for _ in range(CASES // 50):
        what = dice.choice(["0", "1", "3", "999", "A", "B2", "Z99"])
        data = garble(f"{user}:{int(move) + dice.randrange(3)}:{what}", dice)
        ann.toast(data.encode()[:64].decode(errors="ignore"))
    assert len(ann.writes()) > 1, "no press got as far as a game"
    ann.send("/menu")
    ann.send("/help")
    ann.api.wait(lambda: "at any time" in str(ann.writes()[-1]))
