"""Numba kernels. They take and return plain arrays, which the callers have validated.

No kernel materialises the delay embedding. It receives `series`, the concatenated variables, and
`offsets`: coordinate `a` of the state at row `t` is `series[offsets[a] + t]`. A query is the row of a
state to forecast from. Kernels allocate nothing: a Python wrapper passes their output and scratch arrays.
"""
