"""Lets Tilescope stop, step and read a launch on the simulator. debugger/simulated is the other side."""
