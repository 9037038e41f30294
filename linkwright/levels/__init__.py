"""Comparison levels: the ways in which two values of a type can be alike, and the kernels that tell them."""
