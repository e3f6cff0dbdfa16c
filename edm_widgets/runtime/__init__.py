"""Execution of long computations: thread pool, executors, BLAS limits, progress and cancellation."""
