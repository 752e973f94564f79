"""Tries a kernel's variants inside the user's script, on the simulator or a GPU."""
