"""Runs the kernels of an unedited script on the PTX simulator, in a world in which PyTorch seems to have a GPU."""
