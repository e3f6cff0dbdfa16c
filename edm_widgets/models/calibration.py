"""The calibrated constants of the hypothesis tests: thresholds, penalties and error-rate weights.

They were tuned on the simulated families in `devtools/simulations`, for a false positive rate of at most 8%
in each null family, so expect somewhat worse rates on other systems. After changing one, run
`pytest -m calibration` and update the tables of docs/validation.md. Each comment says what the constant
controls and, where that is recorded, why it has its value.

The module lies in `models` because that is the lowest layer that reads it. The thresholds that detect cycles,
trends, unit roots and artefacts also serve forecasts and transforms, and are in `preprocessing`.

Units: a *penalty* is in deviance (twice the log likelihood), as in AIC and BIC, and a *partial R²* is the
fraction of a model's residual sum of squares that added terms remove.
"""

# --- Significance level, and its division by weighted Bonferroni ---

ALPHA = 0.05  # family-wise significance level of one verdict; conventional, not tuned
# Fraction of ALPHA for the surrogate test. It is the smallest that 199 surrogates can attain by rank: 1/200.
SURROGATE_ALPHA_WEIGHT = 0.1
FIRST_LAG_ALPHA_WEIGHT = 0.85  # for the first past lag, as most effects appear within one step
LAG_ZERO_ALPHA_WEIGHT = 0.5  # for lag 0, if it is requested together with past lags
# Weights in the harmonic mean p-value of the Granger test, for the cause's transformed, linear, exponential
# and quadratic forms.
GRANGER_FORM_WEIGHTS = (0.05, 0.55, 0.3, 0.1)
POLYNOMIAL_FORM_WEIGHTS = (0.3, 0.5, 0.2)  # the same for the quadratic, cubic and bivariate quadratic forms
TAIL_SURROGATE_COUNT = 8  # largest null statistics, to whose excess over the next one a tail is fitted
# Below the conventional 0.1, because measurement error lets a few chains pass as direct links.
DEFAULT_FALSE_DISCOVERY_RATE = 0.08
DETECTION_POWER = 0.8  # power at which an effect size is reported as detectable; conventional

# --- Smallest effect sizes that count as evidence ---

MIN_PARTIAL_R2 = 0.01  # of a link; this much leaks along a chain whose mediator is measured with error
MIN_NONLINEAR_GAIN = 0.04  # relative reduction in RMSE; the measurement process, such as counting, gives less

# --- Data requirements ---

MIN_SERIES_LENGTH = 30  # observed values, below which the verdict is inconclusive
RECOMMENDED_SERIES_LENGTH = 100  # observed values for useful power; cross mapping needs this many to count
MIN_STATE_COUNT = 15  # in a library or a regression; below it, skill is mostly chance
MIN_NON_MODAL_COUNT = 15  # values that must differ from the mode
# Fraction of the rows that must remain complete when a lag is added, or a variable is conditioned on.
MIN_COVERAGE = 0.8

# --- Removal of cycles and trends ---

# Fraction of the variance above which a cycle is deterministic without a test. The series' own past
# forecasts so regular a cycle as well as its phase does.
DETERMINISTIC_CYCLE_VARIANCE_FRACTION = 0.95
# Any other cycle must reduce the penalised deviance by this multiple of what a search over periods gains by
# chance. One that fails remains a candidate term in every model.
DETERMINISTIC_CYCLE_MARGIN = 2
MIN_CYCLE_TEST_COVERAGE = 0.25  # fraction of rows with complete lags, below which a cycle passes untested
MIN_ANOMALY_VARIANCE = 1e-4  # standardised; below it the anomalies are the rounding error of an exact cycle
MIN_CANDIDATE_PERIOD = 2.5  # steps; density dependence alone produces faster oscillations

# --- Basis of the additive model ---

KNOT_COUNT = 7  # multiquadric basis functions for each variable
MULTIQUADRIC_WIDTH = 0.35  # their shape parameter, in standard deviations
EXPONENTIAL_RATE = 0.7  # exp(rate * z) approximates an abundance if z is its standardised log
EXPONENTIAL_CAP = 3  # standard deviations, at which z is clipped in that term
MAX_FULL_BASIS_LAG = 3  # longer lags get neither multiquadric terms nor the quadratic interaction
MAX_OWN_LAG = 12  # of the response, among its own predictors
MAX_LAG_IN_TAU = 8  # default range of the cause's lags, in units of tau
MAX_DEFAULT_LAG = 48  # steps: the upper limit on that range in the Granger test
ROWS_PER_GRANGER_LAG = 4  # the range is also at most the longest replicate's length over this
MIN_TREND_PERIOD = 30  # steps: the shortest period among the cosine terms of a trend
TREND_TERM_COUNT_RANGE = (3, 12)  # limits on the number of those terms, which override MIN_TREND_PERIOD
SHORT_HARMONIC_LIMIT, LONG_HARMONIC_LIMIT = 6, 24  # harmonics of a cycle, for short and for long records
ROWS_PER_HARMONIC = 8  # a record is long if it has this many steps for each of LONG_HARMONIC_LIMIT

# --- Forward selection ---

BASE_PENALTY = 4.0  # of any optional term; about the 5% critical value of chi-square with 1 degree of freedom
NONLINEAR_PENALTY = 3.0  # added for a nonlinear term, an interaction or a trend term, as there are many
OWN_LOG_LAG_PENALTY = 2  # times log(lag), added for the response's own lags, as most effects are fast
OTHER_LOG_LAG_PENALTY = 4  # the same for the lags of other variables
OWN_LAG_PENALTY = 6.6  # added for the effect's lags beyond 1, which may be mere proxies for the cause
# Of a sinusoid at the response's dominant period. It is low in the Granger test, as a shared cycle fakes a
# link, and high in the polynomial test, as the cycle may be the nonlinear dynamics under test.
GRANGER_CYCLE_PENALTY = 7.0
POLYNOMIAL_CYCLE_PENALTY = 13.0
MAX_TERM_COUNT = 40  # in one model
MIN_ROWS_PER_TERM = 4  # degrees of freedom of the sample for each selected term
# The variance floor is APPROXIMATION_VARIANCE over the mean squared first difference, or over
# MIN_DIFFERENCE_VARIANCE if that is larger. Both are for a standardised series.
APPROXIMATION_VARIANCE = 1e-4  # about the error with which the basis approximates a smooth function
MIN_DIFFERENCE_VARIANCE = 0.02

# --- Partial F test ---

MIN_DEGREES_OF_FREEDOM = 3  # effective residual degrees of freedom, below which the p-value is 1
SELECTION_DEGREES_OF_FREEDOM = 2  # charged for each selected term, in addition to its own
# Lower bound on the residual variance for each selected term: a model with many terms is an approximation.
MISSPECIFICATION_VARIANCE = 1.5e-4
SINGLE_ROW_ALLOWANCE = 1.0  # contribution of the most influential row to F that causes no correction
MIN_LEVERAGE_COMPLEMENT = 0.02  # lower bound on 1 - leverage in a leave-one-out residual
# Approximate sampling noise of two variance inflation factors, times sqrt(rows). It is subtracted from them.
HETEROSCEDASTICITY_ALLOWANCE = 2.0
SERIAL_CORRELATION_ALLOWANCE = 0.5
MAX_AUTOCORRELATION_LAG = 30  # bandwidth of the Bartlett kernel, in steps

# --- Alternative explanations of a link ---

COLLINEARITY_THRESHOLD = 0.95  # absolute correlation, above which one variable masks the effect of another
CONTEMPORANEOUS_Z_THRESHOLD = 3.3  # z score of the residuals' correlation: two-sided p of 0.001
# A significant link is labelled nonlinear if its best single term has less than this fraction of the
# quadratic form's partial R².
NONLINEAR_LINK_R2_RATIO = 0.5

# --- Cross-map test ---

CROSSMAP_MAX_E = 6  # a longer state blurs the timing, and each E costs one neighbour search for each lag
CROSSMAP_DENSE_LAG_LIMIT = 24  # every lag up to this magnitude is evaluated; beyond it, multiples of tau
ROWS_PER_CROSSMAP_LAG = 3  # the largest lag is at most the longest replicate's length over this, or tau
# A large E biases the peak towards the past, so it is located at the smallest E that attains this fraction
# of the maximum rho.
PEAK_RHO_FRACTION = 0.85
CROSSMAP_MAX_ORIGIN_COUNT = 5000  # expected size of the sample of origins in a longer series
TIME_SHIFT_SURROGATE_COUNT = 60  # circular shifts of the cause, all of which it must outperform
MIN_CONVERGENCE_RHO_INCREASE = 0.03  # from the smallest library to the full one
CONVERGENCE_SAMPLE_COUNT = 20  # random libraries, enough to make sampling noise small beside that increase

# --- S-map test of nonlinearity ---

SMAP_DIMENSIONS = (1, 2, 3, 5)  # default values of E
SMAP_THETAS = (0.5, 1.5, 4.0, 8.0)  # default values of theta, each compared with theta 0
SMAP_MAX_ORIGIN_COUNT = 500  # evenly spaced rows that are forecast
# States in the library for the comparison with surrogates. `python -m benchmarks.long_series sampling`
# measures the cost in power.
SMAP_MAX_LIBRARY_SIZE = 1000
SMAP_SAMPLE_SHRINKAGE_LIMIT = 4  # the sample is used if the Theiler window leaves 1/4 of that size
SMAP_STATES_PER_COEFFICIENT = 3  # minimum library size, for each of the E + 1 coefficients

# --- Chaos test ---

MAX_CHAOTIC_ERROR_RATIO = 0.8  # a chaotic model's squared error must be below this fraction of a linear one's
MIN_JACOBIAN_COUNT = 30  # steps of tau in the longest replicate; limits the default tau

# --- Detection of compositions (variables with a constant sum) ---

# Upper limit on the variance of the sum, beyond rounding, over the sum of the parts' innovation variances.
COMPOSITION_MAX_INNOVATION_RATIO = 0.01
# The same over the sum of the parts' variances. Without it, coarse rounding could explain any sum.
COMPOSITION_MAX_VARIANCE_RATIO = 0.25
COMPOSITION_ROUNDING_MARGIN = 2  # times the expected variance of the rounding errors
COMPOSITION_OUTLIER_FRACTION = 0.05  # of the rows, which may violate the sum: empty samples and typing errors
COMPOSITION_FALSE_DETECTION_RATE = 1e-3  # family-wise, over all the subsets of one size
COMPOSITION_PART_PENALTY = 10.0  # for each variable in the sum
COMPOSITION_SLOPE_TOLERANCE = 0.5  # distance from -1 of a regression slope that proposes a variable as a part
COMPOSITION_MIN_ROW_COUNT = 10  # complete rows, below which a sum is not assessed
