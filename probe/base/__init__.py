"""What every other part uses: the framing of messages, failures, and whose code a frame is."""
