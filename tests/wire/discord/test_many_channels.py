import pytest

from .playing import play_at_once


@pytest.mark.timeout(300)
def test_a_thousand_channels_play_at_once(discord, bot):
    guilds = [discord.guild() for _ in range(10)]
    channels = [guilds[i % 10].channel() for i in range(1000)]
    bot.start()
    play_at_once(channels)
    for number, channel in enumerate(channels):
        assert [m.text for m in channel.said("Ouija says", ever=True)] == [f"Ouija says **{number:03}**"]
        assert channel.texts() == ["ouija!start", *f"{number:03}", "Goodbye"]
    assert "Traceback" not in bot.output
