"""Numba kernels. Import them inside the function that fits, so that only workers ever load numba."""
