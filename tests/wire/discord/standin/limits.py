"""Per-route rate limits: a bucket for each route and channel, told in X-RateLimit headers."""

import time

ROOMY = (10_000, 1)


class Buckets:
    def __init__(self):
        self._windows = {}

    def take(self, route, channel):
        """Count a request. Returns the headers, and the seconds to wait if it is one too many."""
        limit, seconds = channel.rate or ROOMY
        now = time.time()
        reset, used = self._windows.get((route, channel.id), (0, 0))
        if now >= reset:
            reset, used = now + seconds, 0
        self._windows[route, channel.id] = reset, used + 1
        left = round(reset - now + 0.001, 3)
        headers = {
            "X-RateLimit-Bucket": route,  # As on Discord, the name is the same for every channel.
            "X-RateLimit-Limit": str(limit),
            "X-RateLimit-Remaining": str(max(limit - used - 1, 0)),
            "X-RateLimit-Reset": f"{reset:.3f}",
            "X-RateLimit-Reset-After": str(left),
        }
        return headers, left if used >= limit else 0
