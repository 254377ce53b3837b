"""Each game, played to its end by a `Person` who reads English."""

import re

VERDICTS = {"You win!": "win", "I win!": "loss", "It's a draw.": "draw"}
SEA = [f"{letter}{number}" for letter in "ABCDEFGHIJ" for number in range(1, 11)]


def outcome(person):
    return next((name for verdict, name in VERDICTS.items() if verdict in person.text), None)


def begin(person, title):
    person.say("/start@LowdieTestBot" if person.group else "/start")
    person.press(title)


def begin_tic_tac_toe(person):
    begin(person, "Tic-tac-toe")
    person.press("X")
    person.press("Hard")


def begin_battleship(person):
    begin(person, "Battleship")
    person.press("Start")


def free_squares(person):
    return [label for label in person.labels if re.fullmatch("[A-C][1-3]", label)]


def shots(person):
    """How many squares of the bot's sea have been fired at."""
    return len(re.findall(" [oX#]", "\n".join(re.findall(r"(?m)^ ?\d+ .*$", person.text)[:10])))


def rock_paper_scissors(person):
    begin(person, "Rock-paper-scissors")
    person.press("Paper")
    return outcome(person)


def tic_tac_toe(person):
    begin_tic_tac_toe(person)
    while not outcome(person):
        person.press(free_squares(person)[0])
    return outcome(person)


def blackjack(person):
    begin(person, "Blackjack")
    if not outcome(person):
        person.press("Hit")
    if not outcome(person):
        person.press("Stand")
    return outcome(person)


def battleship(person):
    begin_battleship(person)
    for square in SEA:
        if not person.group:
            person.say(square)
        else:
            if square not in person.labels:
                person.press(square[0])
            person.press(square)
        assert f"You fired at {square}:" in person.text
        if outcome(person):
            return outcome(person)


GAMES = {
    "Rock-paper-scissors": rock_paper_scissors,
    "Tic-tac-toe": tic_tac_toe,
    "Blackjack": blackjack,
    "Battleship": battleship,
}


def score(title, outcomes):
    """The line that /stats must show after these outcomes."""
    kinds = [("win", "wins"), ("loss", "losses"), ("draw", "draws")]
    counts = [(outcomes.count(one), one, many) for one, many in kinds]
    return f"{title}: " + ", ".join(f"{n} {one if n == 1 else many}" for n, one, many in counts)


def rounds(person):
    """How many rounds of rock-paper-scissors /stats counts, once all that is owed has been sent."""
    person.api.wait_confirmed()
    person.send("/stats")
    (stats,) = person.api.wait(lambda: [c for c in person.writes() if "Your scores" in c.params["text"]])
    line = next(line for line in stats.params["text"].splitlines() if "Rock-paper-scissors:" in line)
    return sum(int(word) for word in line.split() if word.isdigit())
