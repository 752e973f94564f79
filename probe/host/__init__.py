"""The agent on another machine: it keeps copies of the user's files there, and starts and ends processes."""
