"""The network, its files and the shipped weights. All of it plays with NumPy alone."""
