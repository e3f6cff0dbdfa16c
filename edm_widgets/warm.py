"""Populate numba's cache for this processor, so that no notebook waits for compilation."""

from edm_widgets.data.systems import ricker
from edm_widgets.forecasting.gaussian_process import gaussian_process
from edm_widgets.forecasting.scan import scan


def warm_kernel_cache() -> None:
    """Call each kernel once. Each has a single signature, independent of the data."""
    x = ricker(n=40)
    scan(x, E=[1])
    scan(x, theta=[1])
    gaussian_process(x, E=1)
