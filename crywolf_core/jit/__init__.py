"""The Numba machinery: compiling and its cache, records, bit tricks and threads."""
