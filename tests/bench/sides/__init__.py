"""One program for each contestant. Each run prints its figures as a line of JSON."""
