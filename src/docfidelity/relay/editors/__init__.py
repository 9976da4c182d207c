"""Editors for the relay and for `Guard.run`."""
