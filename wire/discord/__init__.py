"""The Discord bot process: Ouija and /lowdie, through discord.py."""
