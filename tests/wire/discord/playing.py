"""Stretches of a game, as people play them."""

from parlour.tests.support import wait_until


def begin(channel, question=""):
    games = len(channel.said("Post one character each", ever=True))
    channel.post("ann", f"ouija!start {question}")
    return channel.wait_for("Post one character each", games + 1)


def until_vote(channel, letters="HI", question=""):
    """Start a game, spell, and return the Goodbye once its vote is open."""
    begin(channel, question)
    channel.spell(letters)
    return say_goodbye(channel)


def say_goodbye(channel):
    votes = len(channel.said("Goodbye?", ever=True))
    goodbye = channel.post("cat", "Goodbye")
    channel.wait_for("Goodbye?", votes + 1)
    return goodbye


def approve(goodbye):
    for person in ("ann", "bob"):
        goodbye.channel.react(person, goodbye, "👍")


def end(goodbye):
    """Approve the Goodbye, and return the result."""
    channel = goodbye.channel
    results = len(channel.said("Ouija says", ever=True))
    approve(goodbye)
    return channel.wait_for("Ouija says", results + 1)


def status(channel):
    """Ask for the settings. The answer also shows that all earlier events have been judged."""
    asked = len(channel.said("Status:", ever=True))
    channel.post("zed", "ouija!settings")
    return channel.wait_for("Status:", asked + 1).text.splitlines()[0].removeprefix("Status: ")


def wait_gone(*messages):
    wait_until(lambda: not any(message.stands for message in messages))


def play_at_once(channels):
    """Have each channel spell its own number, all in step, and wait until every answer is pinned."""
    for channel in channels:
        channel.post("ann", "ouija!start")
    for channel in channels:
        channel.wait_for("Post one character each", timeout=60)
    for place, person in enumerate(("ann", "bob", "ann")):
        for number, channel in enumerate(channels):
            channel.post(person, f"{number:03}"[place])
    out_of_turn = [channel.post("ann", "9") for channel in channels[::10]]
    for goodbye in [channel.post("cat", "Goodbye") for channel in channels]:
        approve(goodbye)
    for channel in channels:
        result = channel.wait_for("Ouija says", timeout=120)
        wait_until(lambda result=result: result.pinned, 120)
    wait_gone(*out_of_turn)
