"""The capstone project: mark a learner's conclusions about a simulated pond against its ground truth."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from pathlib import Path
from textwrap import fill

import pandas as pd

from edm_widgets.exceptions import InvalidInputError, InvalidTypeError
from edm_widgets.exercises.pond_simulation import (
    DRIVER_NAME,
    CausalLink,
    SimulatedPond,
    compute_prediction_interval,
    format_survey_csv,
    simulate_pond,
)
from edm_widgets.results.base import format_significant
from edm_widgets.validation import is_sequence, validate_integer

LINE_WIDTH = 100  # characters in a printed line
type Mark = tuple[bool, str]  # whether a conclusion is correct, and the reason
type Links = Collection[Sequence[str]] | pd.DataFrame
type Counts = Mapping[str, float] | pd.Series


@dataclass(frozen=True, repr=False)
class Marks:
    """The marked conclusions. `by_question` maps each question to its marks."""

    by_question: Mapping[str, tuple[Mark, ...]]

    @property
    def correct_count(self) -> int:
        return sum(is_correct for marks in self.by_question.values() for is_correct, _ in marks)

    @property
    def total_count(self) -> int:
        return sum(map(len, self.by_question.values()))

    def __repr__(self) -> str:
        if not self.by_question:
            return "Nothing to mark yet. Give nonlinear=, links= or forecast=."
        lines = [f"{self.correct_count} of {self.total_count} right."]
        for question, marks in self.by_question.items():
            lines.append(question)
            for is_correct, reason in marks:
                lines.append(
                    fill(
                        reason,
                        LINE_WIDTH,
                        initial_indent="  right: " if is_correct else "  wrong: ",
                        subsequent_indent=" " * 9,
                    )
                )
        return "\n".join(lines)


class Mystery:
    """A simulated pond whose ground truth only `mark` and `key` reveal. `mystery` creates it."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._pond = simulate_pond(seed)

    def __repr__(self) -> str:
        return (
            f"Pond {self.seed}: {DRIVER_NAME}, {', '.join(self._pond.species)}.\n"
            "Which species are nonlinear? What drives what, directly? What will the next month's counts be?"
        )

    def save(self, path: str | PathLike[str] | None = None) -> str:
        """Write the survey's CSV file, and return its path.

        Parameters
        ----------
        path : str or path-like, optional
            The default is "pond-7.csv" for seed 7.

        Returns
        -------
        str
            The path that was written.

        Raises
        ------
        FileExistsError
            If `path` exists with different content.
        """
        path = Path(path or f"pond-{self.seed}.csv")
        content = format_survey_csv(self._pond, self.seed).encode()
        if path.exists() and path.read_bytes() != content:
            raise FileExistsError(f"{path} is there already, and differs. Give save() another name.")
        path.write_bytes(content)
        return str(path)

    def mark(
        self,
        *,
        nonlinear: str | Collection[str] | None = None,
        links: Links | None = None,
        forecast: Counts | None = None,
    ) -> Marks:
        """Mark any of the three answers. The reasons reveal the ground truth.

        Parameters
        ----------
        nonlinear : list of str, optional
            The species with nonlinear dynamics.
        links : list of (cause, effect) or DataFrame, optional
            The direct causal links. A DataFrame needs the columns "cause" and "effect".
        forecast : mapping or Series, optional
            Each species' count in the month after the last. It is correct inside the true model's 95%
            prediction interval.

        Returns
        -------
        Marks
            Prints each conclusion with its reason, and has `correct_count` and `total_count`.
        """
        by_question = {}
        if nonlinear is not None:
            names = nonlinear if is_sequence(nonlinear) else [nonlinear]
            claimed = {self._validate_variable(name) for name in names}
            by_question["What is nonlinear?"] = tuple(_mark_nonlinear(self._pond, claimed))
        if links is not None:
            by_question["What drives what?"] = tuple(_mark_links(self._pond, self._validate_links(links)))
        if forecast is not None:
            by_question["What comes next?"] = tuple(
                _mark_forecast(self._pond, self._validate_forecast(forecast))
            )
        return Marks(by_question)

    def key(self) -> str:
        """Return the answer key: the nonlinear species, the links and the 95% prediction intervals."""
        pond = self._pond
        intervals = (f"{name} {_format_interval(pond.expected[name])}" for name in pond.species)
        return "\n".join(
            [
                f"Pond {self.seed}",
                f"  Nonlinear: {', '.join(sorted(pond.nonlinear))}",
                *(f"  Link: {_format_link(link)}" for link in pond.links),
                f"  Next month: {', '.join(intervals)}",
            ]
        )

    def _validate_variable(self, variable: object) -> str:
        """Return `variable` in lower case, requiring that the pond has it."""
        names, name = (DRIVER_NAME, *self._pond.species), str(variable).strip().lower()
        if name not in names:
            raise InvalidInputError(
                f"Pond {self.seed} has no {variable!r:.60}. Its variables are {', '.join(names)}."
            )
        return name

    def _validate_links(self, links: Links) -> list[tuple[str, str]]:
        """Return the distinct (cause, effect) pairs, sorted."""
        table: pd.DataFrame | None = links if hasattr(links, "columns") else None  # pandas or polars
        rows = links if table is None else table[["cause", "effect"]].to_numpy().tolist()
        if not is_sequence(rows) or not all(is_sequence(pair) and len(pair) == 2 for pair in rows):
            raise InvalidTypeError(
                f"links is a list of (cause, effect) pairs, such as {[(DRIVER_NAME, self._pond.species[0])]}."
            )
        return sorted(
            {(self._validate_variable(cause), self._validate_variable(effect)) for cause, effect in rows}
        )

    def _validate_forecast(self, forecast: Counts) -> dict[str, float]:
        if not hasattr(forecast, "items") or not all(
            isinstance(value, Real) for _, value in forecast.items()
        ):
            raise InvalidTypeError(
                f"forecast gives one count for each species, such as { {self._pond.species[0]: 250} }."
            )
        return {self._validate_variable(name): float(value) for name, value in forecast.items()}


def mystery(seed: int) -> Mystery:
    """Generate the capstone project: a simulated pond whose ground truth is hidden.

    Parameters
    ----------
    seed : int
        A non-negative seed. It determines the species, the causal links and the file's format, identically
        on every machine.

    Returns
    -------
    Mystery
        Its `save()` writes the data file, `mark(...)` marks your conclusions, and `key()` returns the truth.

    Examples
    --------
    >>> edm.exercises.mystery(7)
    Pond 7: temperature, ...
    """
    return Mystery(validate_integer("seed", seed, 0))


def _format_link(link: CausalLink) -> str:
    delay_text = "a month" if link.delay == 1 else f"{link.delay} months"
    return f"{link.cause} drives {link.effect} {'up' if link.sign > 0 else 'down'}, {delay_text} later"


def _format_interval(expected: float) -> str:
    return " to ".join(map(format_significant, compute_prediction_interval(expected)))


def _mark_nonlinear(pond: SimulatedPond, claimed: set[str]) -> Iterator[Mark]:
    """Mark whether each species is correctly in or out of `claimed`."""
    for name in pond.species:
        if name in pond.nonlinear:
            hint = "" if name in claimed else " Did you mark the lost samples as missing?"
            yield name in claimed, f"{name}: nonlinear. Crowding makes a high count crash.{hint}"
        else:
            hint = (
                " Skew, a season or a code for lost samples can pass for a curve." if name in claimed else ""
            )
            yield name not in claimed, f"{name}: linear, on logs.{hint}"
    if DRIVER_NAME in claimed:
        yield False, f"{DRIVER_NAME}: a season plus linear noise."


def _mark_links(pond: SimulatedPond, claimed: list[tuple[str, str]]) -> Iterator[Mark]:
    """Mark each true link as detected or missed, and each other claimed link as incorrect."""
    for link in pond.links:
        is_claimed = link[:2] in claimed
        yield is_claimed, f"{_format_link(link)}." if is_claimed else f"You missed that {_format_link(link)}."
    for cause, effect in claimed:
        if (cause, effect) not in [link[:2] for link in pond.links]:
            yield (
                False,
                f"{cause} does not drive {effect} directly. {_explain_false_link(pond, cause, effect)}",
            )


def _find_ancestors(pond: SimulatedPond, name: str) -> list[str]:
    """Return the chain of causes of `name`, nearest first. A variable has at most one direct cause."""
    causes = [link.cause for link in pond.links if link.effect == name]
    return [*causes, *_find_ancestors(pond, causes[0])] if causes else []


def _explain_false_link(pond: SimulatedPond, cause: str, effect: str) -> str:
    """Return why a false link may appear: mediation, reverse causation, confounding or chance."""
    cause_ancestors, effect_ancestors = _find_ancestors(pond, cause), _find_ancestors(pond, effect)
    if cause in effect_ancestors:
        return f"It acts through {effect_ancestors[0]}. Allow for the other variables, as edm.network does."
    if effect in cause_ancestors:
        return "The influence runs the other way, so it only holds a record of the other's past."
    if common_ancestors := [name for name in cause_ancestors if name in effect_ancestors]:
        return f"Both answer to {common_ancestors[0]}. Allow for the other variables, as edm.network does."
    return "Nothing joins them. Among twenty tests, chance now and then draws an arrow."


def _mark_forecast(pond: SimulatedPond, counts: dict[str, float]) -> Iterator[Mark]:
    """Mark whether each species' forecast is inside the true model's 95% prediction interval."""
    for name in pond.species:
        low, high = compute_prediction_interval(pond.expected[name])
        forecast_text = f"You said {counts[name]:g}" if name in counts else "You gave no forecast"
        reason = (
            f"{name}: {forecast_text}. By the true rule, 19 counts in 20 would fall from"
            f" {_format_interval(pond.expected[name])}, and this one was {pond.counts[name].iloc[-1]:g}."
        )
        yield name in counts and low <= counts[name] <= high, reason
