"""The base class of widgets that redraw whenever a trait changes, and display any error in place."""

import traceback
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from html import escape
from typing import Any

import traitlets
from ipywidgets import HTML, Widget

from edm_widgets.backends.bqplot.exportable import ExportableWidget
from edm_widgets.backends.bqplot.progress_bar import ProgressBar
from edm_widgets.backends.bqplot.widget_updates import toggle_class
from edm_widgets.data.adapters import to_pandas
from edm_widgets.exceptions import InsufficientDataError, InvalidInputError, InvalidTypeError
from edm_widgets.scene.controls import format_trait_value
from edm_widgets.widgets.core.background import BackgroundRunner, ResultPending
from edm_widgets.widgets.core.cache import DEFAULT_CAPACITY, LARGE_DATA_CAPACITY, ResultCache
from edm_widgets.widgets.core.context import ComputeContext, WaitPolicy
from edm_widgets.widgets.core.links import ROW_TRAITS, TraitLink, find_row_trait, match_row_by_time
from edm_widgets.widgets.core.lock import NotificationLock
from edm_widgets.widgets.core.settings import Settings, create_traits
from edm_widgets.widgets.core.specs import ComputeSpec, Resolver

MAX_BLOCKING_ROW_COUNT = 6_000  # up to which assigning a trait from code waits for the complete picture
CANCELLED_MESSAGE = "Stopped. Move any control to start again."


def format_error_html(message: str) -> str:
    """Return `message` as an alert box, or "" if it is empty."""
    return message and f'<div class="edm-error" role="alert">{escape(message)}</div>'


def _record_passed_keywords(constructor: Callable[..., None]) -> Callable[..., None]:
    """Wrap `constructor` so that, while it runs, `self._passed_keywords` holds the caller's keywords.

    Parameters that can be passed by position are left out. A constructor can thus name every trait in its
    signature, and still forward only those that were passed, which its own locals cannot tell it.
    """
    positional_names = constructor.__code__.co_varnames[: constructor.__code__.co_argcount]

    @wraps(constructor)
    def call_constructor(self: ReactiveWidget, /, *args: object, **kwargs: object) -> None:
        self._passed_keywords = {name: kwargs[name] for name in kwargs if name not in positional_names}
        try:
            constructor(self, *args, **kwargs)
        finally:
            self._passed_keywords = {}  # they may refer to large data

    return call_constructor


class ReactiveWidget[S: Settings, R](ExportableWidget):
    """A widget whose traits are the fields of its settings class S, and whose `result` has type R.

    A subclass defines `compute_spec`, implements `_render_view` and `_render_controls`, and ends its
    constructor with `_start_rendering`. A constructor that names the traits forwards them with
    `super().__init__(x, **self._passed_keywords)`, so the defaults that take effect are those of S.
    """

    compute_spec: ComputeSpec[S, R]
    data: object
    _passed_keywords: dict[str, Any]
    _reactive_traits: frozenset[str] = frozenset()  # those that cause a redraw; none until rendering starts

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "compute_spec" in vars(cls):
            for name, trait in create_traits(vars(cls)["compute_spec"].settings_class).items():
                setattr(cls, name, trait)
                trait.class_init(cls, name)
        if "__init__" in vars(cls):
            cls.__init__ = _record_passed_keywords(cls.__init__)  # type: ignore[method-assign]

    def __init__(self, data: object, background: bool, /, **traits: object) -> None:
        self._lock = NotificationLock(self._notify_observers_of_change)
        self._default_wait_policy = WaitPolicy.NEVER if background else WaitPolicy.IF_SMALL
        self._settings: S = self.compute_spec.settings_class(assigned_traits=frozenset(traits))
        self._error_message = ""
        self._format_error: Callable[[InvalidInputError], str] = str
        self._links: list[TraitLink] = []
        self._validate_trait_names(traits)
        super().__init__(data=to_pandas(data), **traits)
        self._message_html = HTML()
        self._busy_bar = ProgressBar(self._cancel_computations)
        self._cache = ResultCache()
        self._runner = BackgroundRunner(lambda: self._handle_input({}), self._busy_bar.report_progress)

    def _start_rendering(self, strict: bool) -> None:
        """Draw for the first time, and from then on at each change. If this raises, the widget is closed."""
        self._reactive_traits = frozenset(self._get_option_names())
        try:
            with self._lock:  # a job that this starts may finish, and redraw, before it returns
                self._settings = self._copy_traits_to(self._settings)
                self._redraw(self._default_wait_policy, strict)
        except BaseException:
            self.close()
            raise

    def _render_view(self, context: ComputeContext) -> None:
        """Resolve the settings, compute, and draw everything but the controls."""
        raise NotImplementedError

    def _render_controls(self) -> None:
        """Draw the controls. This runs even if `_render_view` rejected the input, so that it can be fixed."""
        raise NotImplementedError

    # Public interface

    @property
    def result(self) -> R | None:
        """The engine's result for the current traits, or None while an error is displayed.

        Reading it waits for any background computation.
        """
        with self._lock:
            if self._error_message in ("", CANCELLED_MESSAGE) and self.comm is not None:
                try:
                    return self.run_computation(self.compute_spec.compute_result)
                except InvalidInputError:
                    self._redraw(WaitPolicy.ALWAYS)
        return None

    def run_computation[T](self, function: Callable[[S, ComputeContext], T]) -> T:
        """Return `function(settings, context)` for the resolved settings, blocking until it finishes."""
        with self._lock:
            context = ComputeContext(self._cache, self._runner, WaitPolicy.ALWAYS)
            return function(self._resolve_settings(context), context)

    def update(self, **traits: object) -> None:
        """Assign several traits, and redraw once.

        Observers are notified after the redraw. A value that the data cannot support raises nothing: the
        widget displays the error, and `result` is None.

        Parameters
        ----------
        **traits
            The new values, by trait name.

        Raises
        ------
        TypeError
            If a name is not a trait, or a numeric trait is given a value that is not a number.

        Examples
        --------
        >>> widget = edm.ThetaSlider(edm.systems.ricker())
        >>> widget.update(E=3, theta=4)
        >>> widget.E, widget.theta
        (3, 4.0)
        """
        self._apply_traits(traits, self._default_wait_policy)

    def wait(self) -> None:
        """Block until all background computations have finished and been drawn.

        Computations that the user cancelled are restarted.
        """
        with self._lock:
            if self._runner.jobs or self._error_message == CANCELLED_MESSAGE:
                self._redraw(WaitPolicy.ALWAYS)

    def close(self) -> None:
        """Cancel any computation, remove this widget's links, and release it with all its child widgets."""
        if self.comm is not None:
            with self._lock:
                while self._links:
                    self._links.pop().unlink()
                self._runner.cancel_jobs()
                self._cache.clear()
                super().close()
                self._settings = self.compute_spec.settings_class()

    def link(self, other: Widget, *names: str) -> None:
        """Keep traits equal in both directions, until this widget is closed.

        `other` takes this widget's values first. Highlighted rows (`time`, `selected` or `origin`) are
        matched by time and replicate, or by row index if the two records do not overlap in time.

        Parameters
        ----------
        other : ipywidgets.Widget
            Another widget of this package, or a control with a `value` trait, such as a slider.
        *names : str
            The traits to link. For a widget of this package, the default is the highlighted row and the
            viewing angles. For a control, name the one trait that its `value` is linked to.

        Examples
        --------
        >>> x = edm.systems.ricker()
        >>> first, second = edm.ThetaSlider(x), edm.AttractorViewer(x)
        >>> first.link(second, "E")
        >>> second.E = 3
        >>> first.E
        3
        """
        if isinstance(other, ReactiveWidget):
            names = names or self._find_shared_view_traits(other)
            self._links += [self._create_link(other, name) for name in names]
        elif len(names) == 1:
            self._validate_trait_names(names)
            self._links.append(TraitLink((self, names[0]), (other, "value")))
        else:
            raise InvalidInputError(
                f"To link a control, names must be one trait, as in widget.link(slider, 'E'), not {names}."
            )

    # Animation frames and links

    def _iter_frames(self, trait: str, values: Sequence[object]) -> Generator[str]:
        self._validate_trait_names([trait])
        self.wait()
        original_values = {name: getattr(self, name) for name in (*self.trait_names(setting=True), trait)}
        try:
            for value in values:
                self._apply_traits({trait: value}, WaitPolicy.ALWAYS)
                if self._error_message:
                    raise InvalidInputError(
                        f"There is no picture at {trait}={format_trait_value(value)}. {self._error_message}"
                    )
                yield self._format_frame_heading(trait)
        finally:
            self.update(**original_values)

    def _format_frame_heading(self, trait: str) -> str:
        return f"{trait} = {format_trait_value(getattr(self, trait))}"

    def _find_shared_view_traits(self, other: ReactiveWidget) -> tuple[str, ...]:
        """Return this widget's row and angle traits that have a counterpart in `other`."""
        return tuple(
            name
            for name in self.trait_names(view=True)
            if other.has_trait(name) or (name in ROW_TRAITS and find_row_trait(other))
        )

    def _create_link(self, other: ReactiveWidget, name: str) -> TraitLink:
        """Link trait `name` to its namesake in `other`, or a row trait to the row trait of `other`."""
        own_row_trait, other_row_trait = find_row_trait(self), find_row_trait(other)
        if name in ROW_TRAITS and own_row_trait and other_row_trait:
            return TraitLink((self, own_row_trait), (other, other_row_trait), _convert_row)
        self._validate_trait_names([name])
        other._validate_trait_names([name])
        return TraitLink((self, name), (other, name))

    # Trait assignment: every change of a setting goes through `_apply_traits`

    def __setattr__(self, name: str, value: object) -> None:
        if name in self._reactive_traits:
            self.update(**{name: value})
        else:
            super().__setattr__(name, value)

    def set_trait(self, name: str, value: object) -> None:
        """Override traitlets' method, so that it redraws as an assignment does."""
        if name not in self._reactive_traits:
            super().set_trait(name, value)
        elif value is not getattr(self, name):
            self.update(**{name: value})

    def _handle_input(self, traits: Mapping[str, object], non_blocking: bool = True) -> None:
        """Apply the traits of a browser event. With `non_blocking`, slow computations are drawn later."""
        self._apply_traits(traits, WaitPolicy.NEVER if non_blocking else self._default_wait_policy)

    def _apply_traits(self, traits: Mapping[str, object], wait_policy: WaitPolicy) -> None:
        """Assign `traits`, discard the state that they invalidate, and redraw."""
        self._validate_trait_names(traits)
        with self._lock:
            assigned_traits = self._settings.assigned_traits.union(traits)
            if any(self.trait_metadata(name, "source") for name in traits):
                self._settings = self.compute_spec.settings_class()
            if "data" in traits:
                resets = dict.fromkeys(self.trait_names(reset_with_data=True))
                traits = {**resets, **traits, "data": to_pandas(traits["data"])}
                self._cache.clear()
            try:
                self._store_traits(traits)
            finally:
                self._settings = replace(
                    self._copy_traits_to(self._settings), assigned_traits=assigned_traits
                )
                self._redraw(wait_policy)

    def _store_traits(self, traits: Mapping[str, object]) -> None:
        """Assign `traits` without redrawing."""
        for name, value in traits.items():
            super().__setattr__(name, value)

    def _copy_traits_to(self, settings: S) -> S:
        """Return a copy of `settings` with the current values of the traits."""
        return replace(settings, **{name: getattr(self, name) for name in self._reactive_traits})

    def notify_change(self, change: traitlets.Bunch) -> None:
        """Override traitlets' method, so that observers of a setting are notified after the redraw."""
        if change["name"] in self._reactive_traits:
            with self._lock:
                self._lock.defer_notification(change["name"], change["old"])
        else:
            super().notify_change(change)

    def _notify_observers_of_change(self, name: str, old_value: object) -> None:
        change = traitlets.Bunch(name=name, old=old_value, new=getattr(self, name), owner=self, type="change")
        super().notify_change(change)

    def _get_option_names(self) -> list[str]:
        """Return the names of the traits that the settings class declares."""
        return sorted({*self.trait_names(setting=True), *self.trait_names(source=True)})

    def _validate_trait_names(self, names: Iterable[str]) -> None:
        if unknown_names := [name for name in names if not self.has_trait(name)]:
            raise InvalidTypeError(
                f"{type(self).__name__} has no option {unknown_names[0]!r}."
                f" It has {', '.join(self._get_option_names())}."
            )

    # Resolution and rendering

    def _get_resolvers(self) -> Sequence[Resolver[S]]:
        return self.compute_spec.resolvers

    def _resolve_settings(self, context: ComputeContext) -> S:
        """Read the data if needed and run the resolvers, storing in the traits the values that each sets."""
        if not self._settings.is_data_read:
            self._settings = replace(self.compute_spec.read_data(self._settings), is_data_read=True)
            self._cache.capacity = LARGE_DATA_CAPACITY if self._settings.is_large else DEFAULT_CAPACITY
        if context.wait_policy is WaitPolicy.IF_SMALL and self._settings.row_count > MAX_BLOCKING_ROW_COUNT:
            context.wait_policy = WaitPolicy.NEVER
        for resolver in self._get_resolvers():
            resolved = resolver(self._settings, context)
            changed_names = [
                name for name in self._reactive_traits if getattr(resolved, name) is not getattr(self, name)
            ]
            self._store_traits({name: getattr(resolved, name) for name in sorted(changed_names)})
            self._settings = self._copy_traits_to(resolved) if changed_names else resolved
        return self._settings

    def _redraw(self, wait_policy: WaitPolicy, strict: bool = False) -> None:
        """Render the view or its error, cancel the jobs that are not needed, and render the controls.

        With `strict`, an InvalidInputError is also raised, unless it is an InsufficientDataError.
        """
        if self.comm is None:
            return
        context = ComputeContext(self._cache, self._runner, wait_policy)
        try:
            self._render_view(context)
            self._finish_redraw("")
        except ResultPending:
            self._display_error("")
        except InvalidInputError as error:
            self._finish_redraw(self._format_error(error))
            if strict and not isinstance(error, InsufficientDataError):
                raise
        except Exception as error:
            self._finish_redraw(f"This is a bug in edm-widgets: {error!r}")
            # An exception in a callback that the browser triggered reaches no cell's output.
            self._message_html.value += f'<pre class="edm-traceback">{escape(traceback.format_exc())}</pre>'
            raise
        finally:
            self._runner.cancel_jobs(keep=context.requested_functions)
            self._busy_bar.draw(bool(self._runner.jobs), self._runner.is_running_first_call)
        self._render_controls()
        self._notify_redrawn()

    def _set_error_formatter(self, format_error: Callable[[InvalidInputError], str]) -> None:
        """Format errors with `format_error`, including any that is already displayed."""
        with self._lock:
            self._format_error = format_error
            if self._error_message:
                self._redraw(WaitPolicy.NEVER)

    def _finish_redraw(self, error_message: str) -> None:
        """Mark all assigned traits as validated, and display `error_message`, which is "" on success."""
        self._settings = replace(self._settings, assigned_traits=frozenset())
        self._display_error(error_message)

    def _cancel_computations(self) -> None:
        with self._lock:
            self._runner.cancel_jobs()
            self._busy_bar.draw(False)
            self._display_error(CANCELLED_MESSAGE)

    def _display_error(self, message: str) -> None:
        """Display `message` and dim the picture, or undo both if it is empty."""
        self._error_message = message
        self._message_html.value = format_error_html(message)
        toggle_class(self, "edm-stale", bool(message))


def _convert_row(row: int | None, source: ReactiveWidget, target: ReactiveWidget) -> int | None:
    """Return the row of `target` that corresponds to `row` of `source`."""
    return match_row_by_time(row, source._settings.timeline, target._settings.timeline)
