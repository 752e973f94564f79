"""Runs the vendors' tools, and reads what they print."""
