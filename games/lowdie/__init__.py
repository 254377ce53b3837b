"""Lowdie: a friendly bot that plays games with one person, over any channel.

A new game needs `module` and `screen`. A new channel needs `messages`, `screen` and `conversation`.
"""
