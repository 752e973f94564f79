"""Tilescope's agent inside the user's interpreter: it runs the compilers and reports facts.

It needs the standard library only and is never installed: `bootstrap` receives it over a pipe.
docs/architecture.md describes the protocol.
"""
