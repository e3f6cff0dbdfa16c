"""Model systems with known dynamics, which give bit-identical values on every machine.

`noise` is observation error, which never feeds back into the dynamics. For one `seed`, the states of a
shorter run are a prefix of those of a longer run.
"""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from edm_widgets.array_types import FloatArray
from edm_widgets.data import ode
from edm_widgets.data.columns import read_columns
from edm_widgets.data.option_types import DataLike
from edm_widgets.data.reproducible_math import Random, exp, resolve_seed
from edm_widgets.exceptions import InvalidInputError
from edm_widgets.validation import validate_float, validate_integer

__all__ = [
    "autoregressive",
    "coupled_logistic",
    "delayed_logistic",
    "five_species",
    "five_species_jacobian",
    "food_chain",
    "linear_twin",
    "lorenz",
    "meadow",
    "pond",
    "random_walk",
    "ricker",
    "seasonal_pair",
    "synchrony",
    "tent",
    "white_noise",
]
MAX_LENGTH = 1_000_000
_INITIAL_STATE_STREAM, _OBSERVATION_STREAM, _INNOVATION_STREAM, _PROCESS_NOISE_STREAM = 2, 3, 4, 5
# sin(2 pi t / 12), tabulated because the last bit of np.sin depends on the processor.
_HALF_SINE = [0, 0.5, np.sqrt(0.75), 1, np.sqrt(0.75), 0.5]
_SEASONAL_CYCLE = np.r_[_HALF_SINE, np.negative(_HALF_SINE)]
_FIVE_SPECIES_NAMES = ["predator 1", "predator 2", "consumer 1", "consumer 2", "resource"]


def _validate_length(n: int) -> int:
    return validate_integer("n", n, 2, MAX_LENGTH)


def _simulate_orbit(
    advance_state: Callable[..., Sequence[ode.Coordinate]],
    initial_state: Sequence[float],
    n: int,
    burn_in: int,
    seed: int | None,
) -> FloatArray:
    """Iterate a map, and return the `n` states after `burn_in` steps, shaped (n, variables).

    A nonzero `seed` scales each initial coordinate by a uniform factor between 0.9 and 1.1.
    """
    state: Sequence[ode.Coordinate] = [float(value) for value in initial_state]
    if seed := resolve_seed(seed):
        factors = 0.9 + 0.2 * Random(seed, _INITIAL_STATE_STREAM).uniform(len(state))
        state = (np.array(state) * factors).tolist()
    orbit = np.empty((_validate_length(n) + burn_in, len(state)))
    for t in range(len(orbit)):
        orbit[t] = state
        state = advance_state(state)
    if not np.isfinite(orbit).all():
        raise InvalidInputError(
            "The simulation diverges to infinity: the model or its time step is unstable with these"
            " parameters. Choose smaller parameters, or a start nearer to 0."
        )
    return orbit[burn_in:]


def _add_gaussian_error(orbit: FloatArray, noise: float, seed: int | None) -> FloatArray:
    """Add Gaussian observation error with `noise` times the standard deviation of each variable."""
    if not validate_float("noise", noise):
        return orbit
    return orbit + noise * orbit.std(axis=0) * Random(seed, _OBSERVATION_STREAM).normal(*orbit.shape)


def _apply_lognormal_error(orbit: FloatArray, noise: float, seed: int | None) -> FloatArray:
    """Multiply by lognormal observation error whose log has the standard deviation `noise`."""
    return orbit * exp(
        validate_float("noise", noise) * Random(seed, _OBSERVATION_STREAM).normal(*orbit.shape)
    )


def _build_frame(values: FloatArray, names: Sequence[str]) -> pd.DataFrame:
    """Label `values`, shaped (n, variables), with `names` and a time index from 0."""
    return pd.DataFrame(values, pd.RangeIndex(len(values), name="time"), list(names))


def ricker(n: int = 300, noise: float = 0.1, *, r: float = 3.0, seed: int | None = 0) -> pd.Series:
    """Simulate a chaotic population with the Ricker map and lognormal observation error.

    Parameters
    ----------
    n : int, default 300
        Number of rows, from 2 to 1,000,000.
    noise : float, default 0.1
        Standard deviation of the log of the multiplicative lognormal observation error.
    r : float, default 3.0
        Intrinsic growth rate. The default gives chaos.
    seed : int or None, default 0
        Seed of the observation error. A nonzero seed also perturbs the initial state by up to 10%. None
        draws a new seed.

    Returns
    -------
    pandas.Series
        The observations, named "ricker" and indexed by time from 0.

    Notes
    -----
    The Ricker map [1]_ is iterated from 0.6, with a burn-in of 500 steps::

        x[t+1] = x[t] exp(r (1 - x[t]))

    References
    ----------
    .. [1] Ricker, W. E. (1954). Stock and recruitment. Journal of the Fisheries Research Board of Canada
       11: 559-623.

    Examples
    --------
    >>> edm.systems.ricker(n=300, noise=0.1).shape
    (300,)
    """
    r = validate_float("r", r)
    orbit = _simulate_orbit(lambda x: [x[0] * exp(r * (1 - x[0]))], [0.6], n, 500, seed)
    return _build_frame(_apply_lognormal_error(orbit, noise, seed), ["ricker"])["ricker"]


def tent(n: int = 1000, noise: float = 0.0, *, seed: int | None = 0) -> pd.Series:
    """Simulate the first differences of the chaotic tent map.

    Parameters
    ----------
    n : int, default 1000
        Number of rows, from 2 to 999,999.
    noise : float, default 0.0
        Standard deviation of the additive Gaussian observation error, as a fraction of each variable's
        standard deviation.
    seed : int or None, default 0
        Seed of the observation error. A nonzero seed also perturbs the initial state by up to 10%. None
        draws a new seed.

    Returns
    -------
    pandas.Series
        The differences x[t+1] - x[t], named "tent" and indexed by time from 0.

    Notes
    -----
    The map [1]_ is iterated from 0.3, with a burn-in of 100 steps::

        x[t+1] = 1.9999 min(x[t], 1 - x[t])

    With a slope of exactly 2, every floating-point orbit collapses to 0.

    References
    ----------
    .. [1] Sugihara, G. & May, R. M. (1990). Nonlinear forecasting as a way of distinguishing chaos from
       measurement error in time series. Nature 344: 734-741.

    Examples
    --------
    >>> edm.simplex(edm.systems.tent(), E=3).rho > 0.99
    True
    """
    orbit = _simulate_orbit(
        lambda x: [1.9999 * min(x[0], 1 - x[0])], [0.3], _validate_length(n) + 1, 100, seed
    )
    return _build_frame(_add_gaussian_error(np.diff(orbit, axis=0), noise, seed), ["tent"])["tent"]


def _simulate_logistic_pair(
    growth_rates: tuple[float, float],
    y_on_x: float,
    x_on_y: float,
    delay: int,
    n: int,
    noise: float,
    seed: int | None,
) -> pd.DataFrame:
    """Simulate two coupled logistic maps, in which y depends on the x of `delay` steps earlier."""
    x_rate, y_rate = growth_rates
    y_on_x, x_on_y = validate_float("y_on_x", y_on_x), validate_float("x_on_y", x_on_y)
    x_history: deque[float] = deque(maxlen=validate_integer("delay", delay, 0, 1000) + 1)

    def advance_state(state: Sequence[float]) -> Sequence[float]:
        x, y = state
        x_history.append(x)
        return x * (x_rate - x_rate * x - y_on_x * y), y * (y_rate - y_rate * y - x_on_y * x_history[0])

    orbit = _simulate_orbit(advance_state, [0.4, 0.2], n, 100, seed)
    return _build_frame(_add_gaussian_error(orbit, noise, seed), ["x", "y"])


def coupled_logistic(
    n: int = 1000, noise: float = 0.0, *, x_on_y: float = 0.1, y_on_x: float = 0.02, seed: int | None = 0
) -> pd.DataFrame:
    """Simulate two competing species with coupled logistic maps.

    Parameters
    ----------
    n : int, default 1000
        Number of rows, from 2 to 1,000,000.
    noise : float, default 0.0
        Standard deviation of the additive Gaussian observation error, as a fraction of each variable's
        standard deviation.
    x_on_y : float, default 0.1
        Non-negative strength of the effect of x on y.
    y_on_x : float, default 0.02
        Non-negative strength of the effect of y on x. With 0, only x drives y.
    seed : int or None, default 0
        Seed of the observation error. A nonzero seed also perturbs the initial state by up to 10%. None
        draws a new seed.

    Returns
    -------
    pandas.DataFrame
        The columns "x" and "y", indexed by time from 0.

    Notes
    -----
    The model of [1]_ is iterated from (0.4, 0.2), with a burn-in of 100 steps::

        x[t+1] = x[t] (3.8 - 3.8 x[t] - y_on_x y[t])
        y[t+1] = y[t] (3.5 - 3.5 y[t] - x_on_y x[t])

    References
    ----------
    .. [1] Sugihara, G., May, R., Ye, H., Hsieh, C., Deyle, E., Fogarty, M. & Munch, S. (2012). Detecting
       causality in complex ecosystems. Science 338: 496-500.

    Examples
    --------
    >>> list(edm.systems.coupled_logistic(y_on_x=0))
    ['x', 'y']
    """
    return _simulate_logistic_pair((3.8, 3.5), y_on_x, x_on_y, 0, n, noise, seed)


def delayed_logistic(
    n: int = 1000,
    noise: float = 0.0,
    *,
    delay: int = 2,
    x_on_y: float = 0.08,
    y_on_x: float = 0.07,
    seed: int | None = 0,
) -> pd.DataFrame:
    """Simulate coupled logistic maps in which x affects y after a delay.

    Parameters
    ----------
    n : int, default 1000
        Number of rows, from 2 to 1,000,000.
    noise : float, default 0.0
        Standard deviation of the additive Gaussian observation error, as a fraction of each variable's
        standard deviation.
    delay : int, default 2
        Additional steps before x affects y, from 0 to 1,000.
    x_on_y : float, default 0.08
        Non-negative strength of the effect of x on y.
    y_on_x : float, default 0.07
        Non-negative strength of the effect of y on x. With 0, only x drives y.
    seed : int or None, default 0
        Seed of the observation error. A nonzero seed also perturbs the initial state by up to 10%. None
        draws a new seed.

    Returns
    -------
    pandas.DataFrame
        The columns "x" and "y", indexed by time from 0.

    Notes
    -----
    The model of [1]_ is iterated from (0.4, 0.2), with a burn-in of 100 steps::

        x[t+1] = x[t] (3.78 - 3.78 x[t] - y_on_x y[t])
        y[t+1] = y[t] (3.77 - 3.77 y[t] - x_on_y x[t-delay])

    References
    ----------
    .. [1] Ye, H., Deyle, E. R., Gilarranz, L. J. & Sugihara, G. (2015). Distinguishing time-delayed causal
       interactions using convergent cross mapping. Scientific Reports 5: 14750.

    Examples
    --------
    >>> edm.systems.delayed_logistic(delay=4).shape
    (1000, 2)
    """
    return _simulate_logistic_pair((3.78, 3.77), y_on_x, x_on_y, delay, n, noise, seed)


def synchrony(n: int = 1000, noise: float = 0.0, *, seed: int | None = 0) -> pd.DataFrame:
    """Simulate generalised synchrony: x forces y so strongly that y follows it.

    Parameters
    ----------
    n : int, default 1000
        Number of rows, from 2 to 1,000,000.
    noise : float, default 0.0
        Standard deviation of the additive Gaussian observation error, as a fraction of each variable's
        standard deviation.
    seed : int or None, default 0
        Seed of the observation error. A nonzero seed also perturbs the initial state by up to 10%. None
        draws a new seed.

    Returns
    -------
    pandas.DataFrame
        The columns "x" and "y", indexed by time from 0.

    Notes
    -----
    The maps are iterated from (0.4, 0.2), with a burn-in of 100 steps::

        x[t+1] = x[t] (3.8 - 3.8 x[t])
        y[t+1] = y[t] (3.1 - 3.1 y[t] - 0.8 x[t])

    Cross mapping has skill in both directions, and only its optimal lag identifies the driver [1]_.

    References
    ----------
    .. [1] Ye, H., Deyle, E. R., Gilarranz, L. J. & Sugihara, G. (2015). Distinguishing time-delayed causal
       interactions using convergent cross mapping. Scientific Reports 5: 14750.

    Examples
    --------
    >>> edm.systems.synchrony(n=400).shape
    (400, 2)
    """
    return _simulate_logistic_pair((3.8, 3.1), 0, 0.8, 0, n, noise, seed)


def lorenz(
    n: int = 1000,
    noise: float = 0.0,
    *,
    dt: float = 0.05,
    start: Sequence[float] | None = None,
    seed: int | None = 0,
) -> pd.DataFrame:
    """Simulate Lorenz's model of convection.

    Parameters
    ----------
    n : int, default 1000
        Number of rows, from 2 to 1,000,000.
    noise : float, default 0.0
        Standard deviation of the additive Gaussian observation error, as a fraction of each variable's
        standard deviation.
    dt : float, default 0.05
        Sampling interval in time units, from 0.001 to 1.
    start : sequence of 3 floats, optional
        The state (x, y, z) of the first row, which `seed` does not perturb. By default the run starts on
        the attractor, after a burn-in of 10 time units from (1, 1, 20).
    seed : int or None, default 0
        Seed of the observation error. A nonzero seed also perturbs the initial state by up to 10%. None
        draws a new seed.

    Returns
    -------
    pandas.DataFrame
        The columns "x", "y" and "z", indexed by time from 0.

    Notes
    -----
    The equations [1]_, with sigma 10, rho 28 and beta 8/3, are integrated by the fourth-order Runge-Kutta
    method with steps of about 0.01, or of `dt` if that is smaller::

        dx/dt = 10 (y - x)
        dy/dt = x (28 - z) - y
        dz/dt = x y - 8 z / 3

    References
    ----------
    .. [1] Lorenz, E. N. (1963). Deterministic nonperiodic flow. Journal of the Atmospheric Sciences 20:
       130-141.

    Examples
    --------
    >>> edm.systems.lorenz(start=(1, 1, 20)).iloc[0].tolist()
    [1.0, 1.0, 20.0]
    """
    if validate_float("dt", dt, 0.001) > 1:
        raise InvalidInputError(f"dt must be at most 1, not {dt}.")
    if start is not None and len(start) != 3:
        raise InvalidInputError(f"start must be three numbers (x, y and z), not {len(start)}.")
    advance_state = partial(
        ode.integrate_rk4, ode.compute_lorenz_derivatives, interval=dt, substep_count=max(1, round(dt / 0.01))
    )
    if start is None:
        orbit = _simulate_orbit(advance_state, (1, 1, 20), n, round(10 / dt), seed)
    else:
        orbit = _simulate_orbit(advance_state, start, n, 0, seed=0)
    return _build_frame(_add_gaussian_error(orbit, noise, seed), ["x", "y", "z"])


def food_chain(n: int = 300, noise: float = 0.0, *, seed: int | None = 0) -> pd.DataFrame:
    """Simulate a chaotic food chain of three species.

    Parameters
    ----------
    n : int, default 300
        Number of rows, from 2 to 1,000,000.
    noise : float, default 0.0
        Standard deviation of the additive Gaussian observation error, as a fraction of each variable's
        standard deviation.
    seed : int or None, default 0
        Seed of the observation error. A nonzero seed also perturbs the initial state by up to 10%. None
        draws a new seed.

    Returns
    -------
    pandas.DataFrame
        The columns "resource" (x), "consumer" (y) and "predator" (z), indexed by time from 0.

    Notes
    -----
    The model, as used in [1]_, is integrated from (0.8, 0.2, 8) and sampled every 8 time units, with a
    burn-in of 100 samples::

        dx/dt = x (1 - x) - f y        f = 2.5 x / (1 + 3.2 x)
        dy/dt = f y - g z - 0.2 y      g = 0.1 y / (1 + 2 y)
        dz/dt = g z - 0.015 z

    References
    ----------
    .. [1] Ye, H. & Sugihara, G. (2016). Information leverage in interconnected ecosystems: overcoming the
       curse of dimensionality. Science 353: 922-925.

    Examples
    --------
    >>> list(edm.systems.food_chain(n=50))
    ['resource', 'consumer', 'predator']
    """
    advance_state = partial(
        ode.integrate_rk4, ode.compute_food_chain_derivatives, interval=8, substep_count=20
    )
    orbit = _simulate_orbit(advance_state, (0.8, 0.2, 8), n, 100, seed)
    return _build_frame(_add_gaussian_error(orbit, noise, seed), ["resource", "consumer", "predator"])


def five_species(n: int = 1000, noise: float = 0.0, *, seed: int | None = 0) -> pd.DataFrame:
    """Simulate two predator-consumer chains that compete for one resource.

    Parameters
    ----------
    n : int, default 1000
        Number of rows, from 2 to 1,000,000.
    noise : float, default 0.0
        Standard deviation of the additive Gaussian observation error, as a fraction of each variable's
        standard deviation.
    seed : int or None, default 0
        Seed of the observation error. A nonzero seed also perturbs the initial state by up to 10%. None
        draws a new seed.

    Returns
    -------
    pandas.DataFrame
        The columns "predator 1", "predator 2", "consumer 1", "consumer 2" and "resource", indexed by time
        from 0.

    Notes
    -----
    The model of [1]_, with predators P, consumers C, resource R and chains i = 1, 2, is sampled every 5
    time units, with a burn-in of 200 samples::

        dP[i]/dt = g[i] - v[i] P[i]               g[i] = v[i] l[i] P[i] C[i] / (C[i] + 0.5)
        dC[i]/dt = h[i] - 0.15 C[i] - g[i]        h[i] = 0.15 k[i] C[i] R / (R + 0.3)
        dR/dt = R (1 - R / 1.2) - h[1] - h[2]

    The parameters are v = (0.1, 0.07), l = (3.2, 2.9) and k = (2.5, 2).

    References
    ----------
    .. [1] Deyle, E. R., May, R. M., Munch, S. B. & Sugihara, G. (2016). Tracking and forecasting ecosystem
       interactions in real time. Proceedings of the Royal Society B 283: 20152258.

    Examples
    --------
    >>> list(edm.systems.five_species(n=50))
    ['predator 1', 'predator 2', 'consumer 1', 'consumer 2', 'resource']
    """
    advance_state = partial(
        ode.integrate_rk4, ode.compute_five_species_derivatives, interval=5, substep_count=12
    )
    orbit = _simulate_orbit(advance_state, (0.7, 0.8, 0.5, 0.8, 1.0), n, 200, seed)
    return _build_frame(_add_gaussian_error(orbit, noise, seed), _FIVE_SPECIES_NAMES)


def five_species_jacobian(n: int = 1000, target: str = "consumer 1", *, seed: int | None = 0) -> pd.DataFrame:
    """Compute the true interaction strengths along the orbit of `five_species`.

    Parameters
    ----------
    n : int, default 1000
        Number of rows, from 2 to 1,000,000.
    target : str, default "consumer 1"
        The species whose next value is differentiated: a column name of `five_species`.
    seed : int or None, default 0
        Selects the orbit `five_species(n, seed=seed)`. None draws a new seed.

    Returns
    -------
    pandas.DataFrame
        One column per species j, indexed by time from 0, with the derivative of target[t+1] by j[t].

    Notes
    -----
    Each row is the target's row of the Jacobian of the flow over one sampling interval, by central
    differences. The coefficients of a multivariate S-map with E = 1 estimate these values [1]_.

    References
    ----------
    .. [1] Deyle, E. R., May, R. M., Munch, S. B. & Sugihara, G. (2016). Tracking and forecasting ecosystem
       interactions in real time. Proceedings of the Royal Society B 283: 20152258.

    Examples
    --------
    >>> edm.systems.five_species_jacobian(n=50).shape
    (50, 5)
    """
    if target not in _FIVE_SPECIES_NAMES:
        raise InvalidInputError(
            f"target must be one of {', '.join(map(repr, _FIVE_SPECIES_NAMES))}, not {target!r}."
        )
    orbit = five_species(n, seed=seed)
    jacobians = ode.compute_flow_jacobians(
        ode.compute_five_species_derivatives, orbit.to_numpy(), interval=5, substep_count=12
    )
    return pd.DataFrame(jacobians[:, _FIVE_SPECIES_NAMES.index(target)], orbit.index, _FIVE_SPECIES_NAMES)


def pond(n: int = 240, noise: float = 0.05, *, effect: float = 0.15, seed: int | None = 0) -> pd.DataFrame:
    """Simulate a fish population whose growth rate depends on a seasonal temperature.

    Parameters
    ----------
    n : int, default 240
        Number of rows, from 2 to 999,880.
    noise : float, default 0.05
        Standard deviation of the log of the multiplicative lognormal observation error of the fish. The
        temperature is observed exactly.
    effect : float, default 0.15
        Change in the log growth rate per degree.
    seed : int or None, default 0
        Seed of the weather, the process noise and the observation error. None draws a new seed.

    Returns
    -------
    pandas.DataFrame
        The columns "fish" and "temperature", indexed by time from 0.

    Notes
    -----
    This is a Ricker map [1]_ with a driver T and Gaussian process noise e of standard deviation 0.05, after
    a burn-in of 120 steps::

        f[t+1] = f[t] exp(1.6 (1 - f[t]) + effect (T[t] - 15) + e[t])
        T[t] = 15 + 2 sin(2 pi t / 12) + w[t]

    The weather w is an AR(1) process with coefficient 0.5 and standard normal innovations.

    References
    ----------
    .. [1] Ricker, W. E. (1954). Stock and recruitment. Journal of the Fisheries Research Board of Canada
       11: 559-623.

    Examples
    --------
    >>> list(edm.systems.pond(n=50))
    ['fish', 'temperature']
    """
    burn_in = 120
    effect, step_count = validate_float("effect", effect, -np.inf), _validate_length(n) + burn_in
    weather = autoregressive(step_count, 0.5, seed=seed).to_numpy()
    temperature = 15 + 2 * _SEASONAL_CYCLE[np.arange(step_count) % 12] + weather
    process_noise = 0.05 * Random(seed, _PROCESS_NOISE_STREAM).normal(step_count)
    forcing = iter((effect * (temperature - 15) + process_noise).tolist())
    fish = _simulate_orbit(lambda f: [f[0] * exp(1.6 * (1 - f[0]) + next(forcing))], [1], n, burn_in, seed=0)
    values = np.column_stack([_apply_lognormal_error(fish, noise, seed), temperature[burn_in:]])
    return _build_frame(values, ["fish", "temperature"])


def meadow(n: int = 200, noise: float = 0.05, *, seed: int | None = 0) -> pd.DataFrame:
    """Simulate a food web of five variables with a known causal network.

    There are five links: rain drives grass and snails, grass drives voles, and voles and owls drive each
    other. Grass acts after two steps, and every other cause after one.

    Parameters
    ----------
    n : int, default 200
        Number of rows, from 2 to 999,900.
    noise : float, default 0.05
        Standard deviation of the log of the multiplicative lognormal observation error of the species. The
        rain is observed exactly.
    seed : int or None, default 0
        Seed of the rain, the process noise and the observation error. None draws a new seed.

    Returns
    -------
    pandas.DataFrame
        The columns "rain", "grass", "voles", "owls" and "snails", indexed by time from 0.

    Notes
    -----
    Each species follows a Ricker map [1]_ with Gaussian process noise e of standard deviation 0.15, N[t+1]
    = N[t] exp(g[t] + e[t]), after a burn-in of 100 steps. With the saturating forcing F(u) = min(u, 4) - 1,
    the growth rates g are::

        grass:  0.8 (1 - grass[t]) + 0.6 F(rain[t])
        voles:  1.2 (1 - voles[t]) + 0.7 F(grass[t-1]) - 0.5 F(owls[t])
        owls:   0.7 (1 - owls[t]) + 0.6 F(voles[t])
        snails: 1.5 (1 - snails[t]) + 0.6 F(rain[t])

    The rain is exp(0.3 w), where w is an AR(1) process with coefficient 0.4 and standard normal
    innovations.

    References
    ----------
    .. [1] Ricker, W. E. (1954). Stock and recruitment. Journal of the Fisheries Research Board of Canada
       11: 559-623.

    Examples
    --------
    >>> list(edm.systems.meadow(n=50))
    ['rain', 'grass', 'voles', 'owls', 'snails']
    """
    burn_in = 100
    step_count = _validate_length(n) + burn_in
    rain = exp(0.3 * autoregressive(step_count, 0.4, seed=seed).to_numpy())
    process_noise = 0.15 * Random(seed, _PROCESS_NOISE_STREAM).normal(step_count, 4)
    inputs = iter(zip(rain.tolist(), process_noise.tolist(), strict=True))

    def compute_forcing(driver: float) -> float:
        # Without saturation, extreme rain is amplified along the chain and drives two species extinct.
        return min(driver, 4) - 1

    def advance_state(state: list[float]) -> list[float]:
        grass, voles, owls, snails, previous_grass = state
        current_rain, innovations = next(inputs)
        growth_rates = (
            0.8 * (1 - grass) + 0.6 * compute_forcing(current_rain),
            1.2 * (1 - voles) + 0.7 * compute_forcing(previous_grass) - 0.5 * compute_forcing(owls),
            0.7 * (1 - owls) + 0.6 * compute_forcing(voles),
            1.5 * (1 - snails) + 0.6 * compute_forcing(current_rain),
        )
        return [*(state[i] * exp(growth_rates[i] + innovations[i]) for i in range(4)), grass]

    species = _simulate_orbit(advance_state, [1] * 5, n, burn_in, seed=0)[:, :4]
    values = np.column_stack([rain[burn_in:], _apply_lognormal_error(species, noise, seed)])
    return _build_frame(values, ["rain", "grass", "voles", "owls", "snails"])


def autoregressive(n: int = 300, phi: float | Sequence[float] = 0.8, *, seed: int | None = 0) -> pd.Series:
    """Simulate a linear Gaussian autoregressive process.

    Parameters
    ----------
    n : int, default 300
        Number of rows, from 2 to 1,000,000.
    phi : float or sequence of float, default 0.8
        The coefficients of lags 1, 2 and so on.
    seed : int or None, default 0
        Seed of the innovations. None draws a new seed.

    Returns
    -------
    pandas.Series
        The values, named "linear" and indexed by time from 0.

    Notes
    -----
    The AR(p) process [1]_ has standard normal innovations e, and starts from 0 with a burn-in of 200
    steps::

        x[t] = phi[0] x[t-1] + ... + phi[p-1] x[t-p] + e[t]

    References
    ----------
    .. [1] Brockwell & Davis (1991). Time Series: Theory and Methods.

    Examples
    --------
    >>> edm.systems.autoregressive(phi=0.9).shape
    (300,)
    """
    burn_in = 200
    coefficients = [validate_float("phi", value, -np.inf) for value in np.atleast_1d(phi).tolist()]
    innovations = iter(Random(seed, _INNOVATION_STREAM).normal(_validate_length(n) + burn_in).tolist())

    def advance_state(state: list[float]) -> list[float]:
        value = next(innovations)
        # An explicit loop, because the rounding of sum() differs between versions of Python.
        for coefficient, lagged_value in zip(coefficients, state, strict=True):
            value += coefficient * lagged_value
        return [value, *state[:-1]]

    orbit = _simulate_orbit(advance_state, [0] * len(coefficients), n, burn_in, seed=0)
    return _build_frame(orbit[:, :1], ["linear"])["linear"]


def white_noise(n: int = 300, *, seed: int | None = 0) -> pd.Series:
    """Simulate Gaussian white noise.

    Parameters
    ----------
    n : int, default 300
        Number of rows, from 2 to 1,000,000.
    seed : int or None, default 0
        Seed of the values. None draws a new seed.

    Returns
    -------
    pandas.Series
        The values, named "noise" and indexed by time from 0.

    Notes
    -----
    The values are independent and standard normal [1]_.

    References
    ----------
    .. [1] Brockwell & Davis (1991). Time Series: Theory and Methods.

    Examples
    --------
    >>> edm.systems.white_noise(n=5).shape
    (5,)
    """
    return _build_frame(Random(seed, _INNOVATION_STREAM).normal(_validate_length(n), 1), ["noise"])["noise"]


def random_walk(n: int = 300, *, seed: int | None = 0) -> pd.Series:
    """Simulate a Gaussian random walk.

    Parameters
    ----------
    n : int, default 300
        Number of rows, from 2 to 1,000,000.
    seed : int or None, default 0
        Seed of the increments. None draws a new seed.

    Returns
    -------
    pandas.Series
        The values, named "walk" and indexed by time from 0.

    Notes
    -----
    The walk [1]_ is the cumulative sum of e = `white_noise(n, seed=seed)`::

        x[t] = x[t-1] + e[t]

    References
    ----------
    .. [1] Brockwell & Davis (1991). Time Series: Theory and Methods.

    Examples
    --------
    >>> edm.systems.random_walk(seed=1).name
    'walk'
    """
    return white_noise(n, seed=seed).cumsum().rename("walk")


def seasonal_pair(n: int = 300, noise: float = 0.3, *, seed: int | None = 0) -> pd.DataFrame:
    """Simulate two variables that share a seasonal cycle and have no causal link.

    Parameters
    ----------
    n : int, default 300
        Number of rows, from 2 to 1,000,000.
    noise : float, default 0.3
        Standard deviation of the additive Gaussian observation error, as a fraction of each variable's
        standard deviation.
    seed : int or None, default 0
        Seed of the observation error. None draws a new seed.

    Returns
    -------
    pandas.DataFrame
        The columns "x" and "y", indexed by time from 0.

    Notes
    -----
    Before observation error, the variables are::

        x[t] = sin(2 pi t / 12)
        y[t] = sin(2 pi (t - 2) / 12)

    Shared seasonal forcing is a known source of false positives in cross mapping [1]_.

    References
    ----------
    .. [1] Cobey, S. & Baskerville, E. B. (2016). Limits to causal inference with state-space reconstruction
       for infectious disease. PLOS ONE 11: e0169050.

    Examples
    --------
    >>> edm.systems.seasonal_pair().shape
    (300, 2)
    """
    time = np.arange(_validate_length(n))
    cycles = np.column_stack([_SEASONAL_CYCLE[time % 12], _SEASONAL_CYCLE[(time - 2) % 12]])
    return _build_frame(_add_gaussian_error(cycles, noise, seed), ["x", "y"])


def linear_twin(
    x: DataLike | None = None, *, order: int = 4, n: int | None = None, seed: int | None = 0
) -> pd.Series:
    """Simulate a linear Gaussian process with the mean, variance and autocorrelation of a series.

    Parameters
    ----------
    x : array-like or pandas.Series, optional
        One variable without missing values. By default `ricker()`.
    order : int, default 4
        Order of the autoregression, which is the number of autocorrelations that are matched. At most 100,
        and less than the length of `x`.
    n : int, optional
        Number of rows. By default the length of `x`.
    seed : int or None, default 0
        Seed of the innovations. None draws a new seed.

    Returns
    -------
    pandas.Series
        The values, named "linear twin" and indexed by time from 0.

    Notes
    -----
    The coefficients phi solve the Yule-Walker equations [1]_ for the sample autocovariances c of `x`::

        c[k] = phi[1] c[k-1] + ... + phi[order] c[k-order],    k = 1, ..., order

    References
    ----------
    .. [1] Brockwell & Davis (1991). Time Series: Theory and Methods.

    Examples
    --------
    >>> edm.systems.linear_twin(edm.systems.ricker()).name
    'linear twin'
    """
    columns = read_columns(ricker() if x is None else x, "x")
    if len(columns.names) > 1 or not columns.is_complete:
        raise InvalidInputError("x must be one variable without missing values for linear_twin.")
    values = columns.values[0]
    centred, order = values - values.mean(), validate_integer("order", order, 1, min(100, len(values) - 1))
    autocovariances = [(centred[lag:] * centred[: len(values) - lag]).sum() for lag in range(order + 1)]
    phi, variance = np.empty(0), autocovariances[0]
    # The Levinson-Durbin recursion, because the last bits of LAPACK's solution depend on the processor.
    for lag in range(1, order + 1):
        reflection = (autocovariances[lag] - (phi * autocovariances[lag - 1 : 0 : -1]).sum()) / variance
        phi = np.r_[phi - reflection * phi[::-1], reflection]
        variance = variance * (1 - reflection * reflection)
    simulated = autoregressive(len(values) if n is None else n, phi.tolist(), seed=resolve_seed(seed) + 1)
    return (values.mean() + simulated * np.sqrt(variance / len(values))).rename("linear twin")
