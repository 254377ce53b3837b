"""Running a service: its start and stop, logs, metrics, and the view that `parlour top` shows."""
