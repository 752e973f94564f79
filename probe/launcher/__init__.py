"""Starts a script or a program under a debugger."""
