"""Bundled real data sets, indexed by time. files/SOURCES.md gives the credit and licence of each."""

from pathlib import Path

import numpy as np
import pandas as pd

from edm_widgets.validation import validate_integer

__all__ = ["co2", "laser", "lynx", "measles", "nino", "nino_co2", "sunspots"]


def _read_dataset(name: str, parse_dates: bool = False) -> pd.DataFrame:
    """Read files/`name`.csv as floats, indexed by its first column."""
    path = Path(__file__).parent / "files" / f"{name}.csv"
    return pd.read_csv(path, index_col=0, parse_dates=parse_dates).astype(float)


def laser(n: int = 1000) -> pd.Series:
    """Load the intensity of a chaotic far-infrared laser, a strongly nonlinear series.

    Parameters
    ----------
    n : int, default 1000
        Number of initial values to return, from 2 to 10,093.

    Returns
    -------
    pandas.Series
        The intensity, named "laser" and indexed by time step.

    References
    ----------
    .. [1] The Santa Fe time series competition; A. S. Weigend, Time Series Prediction. Taken from
       reservoirpy 0.4.3 (MIT licence).

    Examples
    --------
    >>> edm.datasets.laser().head(3).tolist()
    [86.0, 141.0, 95.0]
    """
    values = _read_dataset("laser").laser
    return values.iloc[: validate_integer("n", n, 2, len(values))]


def sunspots() -> pd.Series:
    """Load the yearly sunspot number from 1700 to 2008, a moderately nonlinear series.

    Returns
    -------
    pandas.Series
        309 values, named "sunspots" and indexed by year.

    References
    ----------
    .. [1] National Geophysical Data Center. Taken from statsmodels 0.15.0 (public domain).

    Examples
    --------
    >>> float(edm.datasets.sunspots()[1700])
    5.0
    """
    return _read_dataset("sunspots").sunspots


def lynx() -> pd.Series:
    """Load the number of lynx trapped in Canada each year from 1821 to 1934.

    Returns
    -------
    pandas.Series
        114 counts, named "lynx" and indexed by year. They are usually analysed as `np.log10(lynx)`.

    References
    ----------
    .. [1] Hudson's Bay Company records, in Brockwell & Davis (1991), Time Series: Theory and Methods,
       series G. Taken from pmdarima 2.1.1 (MIT licence).

    Examples
    --------
    >>> len(edm.datasets.lynx())
    114
    """
    return _read_dataset("lynx").lynx


def nino(anomalies: bool = True) -> pd.Series:
    """Load the monthly sea surface temperature off Peru (Niño 1+2 region) from 1950 to 2010.

    Parameters
    ----------
    anomalies : bool, default True
        Whether to subtract the mean of each calendar month.

    Returns
    -------
    pandas.Series
        732 values in °C, named "temperature" and indexed by date.

    References
    ----------
    .. [1] NOAA National Weather Service, ERSST.V3B. Taken from statsmodels 0.15.0 (public domain).

    Examples
    --------
    >>> float(edm.datasets.nino(anomalies=False).iloc[0])
    23.11
    """
    values = _read_dataset("nino", parse_dates=True).nino.rename("temperature")
    return values - values.groupby(values.index.month).transform("mean") if anomalies else values


def co2() -> pd.Series:
    """Load the monthly CO2 concentration at Mauna Loa from 1958 to 2001.

    Returns
    -------
    pandas.Series
        Monthly means of weekly values in ppm, named "CO2" and indexed by date. The series has a trend, a
        seasonal cycle and five missing months.

    References
    ----------
    .. [1] Keeling, C. D. & Whorf, T. P. (2004). Carbon Dioxide Information Analysis Center. Taken from
       statsmodels 0.15.0 (public domain).

    Examples
    --------
    >>> int(edm.datasets.co2().isna().sum())
    5
    """
    return _read_dataset("co2", parse_dates=True).co2.rename("CO2")


def nino_co2() -> pd.DataFrame:
    """Load the Niño 1+2 temperature anomaly and the detrended annual increase in CO2.

    Returns
    -------
    pandas.DataFrame
        Monthly rows from 1959 to 2001, indexed by date. "temperature" is `nino()` in °C. "CO2 rise" is the
        12-month difference of `co2()` in ppm, minus its least-squares linear trend.

    References
    ----------
    .. [1] NOAA National Weather Service, ERSST.V3B. Taken from statsmodels 0.15.0 (public domain).
    .. [2] Keeling, C. D. & Whorf, T. P. (2004). Carbon Dioxide Information Analysis Center. Taken from
       statsmodels 0.15.0 (public domain).

    Examples
    --------
    >>> list(edm.datasets.nino_co2())
    ['temperature', 'CO2 rise']
    """
    increase = co2().diff(12).iloc[12:]
    # Detrended manually, because scipy.signal.detrend does not accept missing values.
    time = pd.Series(np.arange(len(increase)), increase.index).where(increase.notna())
    time, increase = time - time.mean(), increase - increase.mean()
    increase -= time * (time * increase).sum() / (time * time).sum()
    return pd.DataFrame({"temperature": nino().loc[increase.index], "CO2 rise": increase})


def measles() -> pd.DataFrame:
    """Load fortnightly measles cases in eight English towns from 1944 to 1965, before vaccination.

    Returns
    -------
    pandas.DataFrame
        One column per town, indexed by date. The values are weekly reports summed in pairs, and are not
        cleaned.

    References
    ----------
    .. [1] Korevaar, H., Metcalf, C. J. & Grenfell, B. T. (2020). Structure, space and size: competing
       drivers of variation in urban and rural measles transmission. Journal of the Royal Society Interface
       17: 20200010. Taken from pypomp 1.2.0 (MIT licence).

    Examples
    --------
    >>> edm.datasets.measles().shape
    (554, 8)
    """
    return _read_dataset("measles", parse_dates=True)
