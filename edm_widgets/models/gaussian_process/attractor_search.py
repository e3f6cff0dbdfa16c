"""Search for a model of the attractor that forecasts further than the structural model.

An attractor model is Matérn regression on a long delay embedding, with no term in time. The marginal
likelihood judges one step alone, and favours short embeddings that fail when iterated. So the embedding,
length scale and noise are selected by `score_hindcasts`, one after another.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edm_widgets.models.gaussian_process.covariance import Hyperparameters, LevelSpec
from edm_widgets.models.gaussian_process.dynamics import DynamicsModel, StateSpace, TransitionModel
from edm_widgets.models.gaussian_process.hindcast import HindcastDesign, HindcastScores, score_hindcasts
from edm_widgets.models.gaussian_process.model_selection import MIN_COMPLETE_FRACTION
from edm_widgets.preprocessing.transform import Scaler

# (coordinates, steps between lags), in order of the time that they span
EMBEDDINGS = ((4, 1), (7, 1), (14, 1), (24, 1), (40, 1), (40, 2), (40, 4), (40, 8))
INITIAL_EMBEDDING_INDEX = 2
LENGTH_SCALES = (1.3, 0.65, 3.3)  # of the weighted root-mean-square difference between standardised states
# Noise variances over the Matérn variance: a start for exact and for noisy records, and its refinements.
NOISE_RATIOS = {1e-9: (1e-5,), 3e-3: (1e-4, 3e-2)}
LAG_DECAY_COUNT = 20  # the coordinates over which a lag's weight falls by a factor of e
MIN_VALIDATION_ROWS = 15
MAX_WINDOW_FRACTION = 0.3  # of the longest replicate
MIN_ANOMALY_ERROR = 0.5  # in standard deviations of the variable
ANOMALY_ERROR_RATIO = 2.0  # to the largest earlier error
# The next four are in units of the score, which is a log error.
LONGER_EMBEDDING_BONUS = 0.04  # for each index in EMBEDDINGS: a longer one stays accurate past the horizon
SYMMETRY_PENALTY = 0.1  # a symmetric model takes twice as long to evaluate
MAX_WALK_LOSS = 0.15  # above the best score, at which a walk along EMBEDDINGS stops
SELECTION_MARGIN = 2.5  # times 1 / sqrt(validation rows): the gain that a search can achieve by chance
WORST_SCORES = HindcastScores(np.inf, np.inf)


class _Candidate(NamedTuple):
    scales: tuple[Scaler, ...]
    embedding_index: int = INITIAL_EMBEDDING_INDEX
    length_scale: float = LENGTH_SCALES[0]
    noise_ratio: float = min(NOISE_RATIOS)
    is_odd: bool = False

    @property
    def penalty(self) -> float:
        return SYMMETRY_PENALTY * self.is_odd - LONGER_EMBEDDING_BONUS * self.embedding_index


def select_by_hindcasts(structural: DynamicsModel) -> DynamicsModel:
    """Return the best attractor model if its hindcasts are clearly better, and otherwise `structural`."""
    state_space = structural.state_space
    design = HindcastDesign.from_table(state_space.table)
    has_shift = any(transition.process.spec.level.shifts for transition in structural.transitions.values())
    if has_shift or design.span < MIN_VALIDATION_ROWS:
        return structural
    search = _CoordinateSearch(state_space, design)
    for index in range(INITIAL_EMBEDDING_INDEX, -1, -1):  # gaps or a short record rule out the longer ones
        if search.model is None:
            search.try_candidates(
                _Candidate(state_space.scales, index, noise_ratio=ratio) for ratio in NOISE_RATIOS
            )
    if search.model is None:
        return structural
    structural_scores = score_hindcasts(structural, design)
    if search.scores.typical >= structural_scores.typical:
        return structural
    search.refine()
    is_clearly_better = (
        search.scores.typical < structural_scores.typical - SELECTION_MARGIN / np.sqrt(design.span)
        and search.scores.mean_square < structural_scores.mean_square
        and not _has_recent_anomaly(search.model, design)
    )
    return search.model if is_clearly_better else structural


def _has_recent_anomaly(model: DynamicsModel, design: HindcastDesign) -> bool:
    """Return whether a one-step error after the last origin is large, and far above the earlier ones.

    No hindcast was conditioned on an outlier or a shift there, which would throw the model off its attractor.
    """
    last_time = model.state_space.table.timeline.shared_steps[design.origin_rows].max()
    for transition in model.transitions.values():
        process = transition.process
        errors = np.abs(process.standardised_innovations * process.innovation_sds)
        is_recent = process.inputs.time >= last_time
        earlier_errors = errors[~is_recent][len(errors) // 4 :]  # the first ones rest on few states
        threshold = max(MIN_ANOMALY_ERROR, ANOMALY_ERROR_RATIO * earlier_errors.max(initial=0))
        if errors[is_recent].max(initial=0) > threshold:
            return True
    return False


class _CoordinateSearch:
    """Keeps the candidate of lowest loss (typical score plus penalty), as one field at a time varies."""

    def __init__(self, state_space: StateSpace, design: HindcastDesign) -> None:
        self.state_space, self.design = state_space, design
        self.best = _Candidate(state_space.scales)
        self.model: DynamicsModel | None = None
        self.scores = WORST_SCORES  # of `model`
        self._losses: dict[_Candidate, float] = {}

    def try_candidates(self, candidates: Iterable[_Candidate]) -> None:
        for candidate in list(candidates):
            if candidate in self._losses:
                continue
            model = _build_model(self.state_space, candidate)
            scores = WORST_SCORES if model is None else score_hindcasts(model, self.design)
            self._losses[candidate] = scores.typical + candidate.penalty
            if self._losses[candidate] < self.scores.typical + self.best.penalty:
                self.best, self.model, self.scores = candidate, model, scores

    def refine(self) -> None:
        """Vary the transform, embedding, length scale, noise and symmetry, in that order."""
        values = self.state_space.table.values
        untransformed = tuple(map(Scaler.from_values, values))
        self.try_candidates([self.best._replace(scales=untransformed)])
        start = self.best.embedding_index
        for indices in range(start + 1, len(EMBEDDINGS)), range(start - 1, -1, -1):
            for index in indices:
                self.try_candidates([candidate := self.best._replace(embedding_index=index)])
                if self._losses[candidate] > self._losses[self.best] + MAX_WALK_LOSS:
                    break
            if self.best.embedding_index != start:
                break
        self.try_candidates(self.best._replace(length_scale=scale) for scale in LENGTH_SCALES)
        refined_ratios = NOISE_RATIOS[self.best.noise_ratio]
        self.try_candidates(self.best._replace(noise_ratio=ratio) for ratio in refined_ratios)
        if (np.nanmin(values, axis=1) < 0).all() and (np.nanmax(values, axis=1) > 0).all():
            uncentred = tuple(scaler._replace(mean=0.0) for scaler in untransformed)
            self.try_candidates([self.best._replace(scales=uncentred, is_odd=True)])


def _build_model(structural_space: StateSpace, candidate: _Candidate) -> DynamicsModel | None:
    """Return the candidate's model, or None if its embedding leaves too few complete states."""
    table, setup = structural_space.table, structural_space.problem.setup
    coordinate_count, spacing = EMBEDDINGS[candidate.embedding_index]
    columns = range(len(table.names))
    lag_count = -(-coordinate_count // len(columns))
    if lag_count * spacing > MAX_WINDOW_FRACTION * table.timeline.max_replicate_length:
        return None
    lags = tuple((column, rank * spacing) for column in columns for rank in range(lag_count))
    problem = replace(setup, lags=lags).build_problem(None, 1, 1, 0)
    has_next_row = ~np.isnan(table.timeline.shift_values(table.values.sum(axis=0), 1)[problem.origins])
    if has_next_row.sum() < MIN_COMPLETE_FRACTION * len(structural_space.problem.origins):
        return None
    weights = np.tile(np.exp(-2 * np.arange(lag_count) * len(columns) / LAG_DECAY_COUNT), len(columns))
    term_variances = np.zeros(1 + (len(table.timeline.replicate_slices) > 1))
    hyperparameters = Hyperparameters(
        weights / weights.sum() / candidate.length_scale**2, 1.0, term_variances, candidate.noise_ratio
    )
    state_space = StateSpace(problem, candidate.scales, periods=(), is_odd=candidate.is_odd)
    transitions = {
        column: TransitionModel(state_space, column, LevelSpec(), hyperparameters) for column in columns
    }
    return DynamicsModel(state_space, transitions, is_attractor_model=True)
