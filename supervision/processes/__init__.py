"""Worker processes on one host, joined by Unix sockets."""
