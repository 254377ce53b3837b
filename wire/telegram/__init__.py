"""Lowdie on Telegram."""
