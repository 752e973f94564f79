"""Runs the user's code, confined, and notes what it reads and calls."""
