"""Supervisors, worker processes and nodes."""
