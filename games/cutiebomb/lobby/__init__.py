"""A room: its roster, chat, challenges and terrain choice."""
