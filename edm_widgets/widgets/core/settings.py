"""A widget's settings as one immutable dataclass, whose fields declare the widget's traits.

A field is annotated with its type once resolved, although its default may be None.
"""

from collections.abc import Container
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import traitlets

from edm_widgets.data.timeline import Timeline
from edm_widgets.validation import validate_float, validate_integer

LARGE_ROW_COUNT = 20_000  # from which results are so large that few are cached


class _IntegerTrait(traitlets.TraitType):
    """Accepts any integral number. The engine validates the range, so that the widget displays the error."""

    def validate(self, owner: traitlets.HasTraits, value: object) -> int:
        return validate_integer(self.name, value, float("-inf"))


class _FloatTrait(traitlets.TraitType):
    """Accepts any finite real number."""

    def validate(self, owner: traitlets.HasTraits, value: object) -> float:
        return validate_float(self.name, value, float("-inf"))


def _create_trait_field(trait_class: type[traitlets.TraitType], default: object, **tags: bool) -> Any:
    """Return a dataclass field that declares a trait with those `tags` that are True.

    The tags are `setting` or `source`; `reset_with_data`; and `view`, for traits that `link` shares.
    """
    enabled_tags = {name: True for name, is_enabled in tags.items() if is_enabled}
    return field(default=default, metadata={"trait_class": trait_class, "tags": enabled_tags})


def declare_trait[T](default: T | None = None, *, reset_with_data: bool = False) -> T:
    """Declare a trait of any type. With `reset_with_data`, assigning `data` resets it to None."""
    return _create_trait_field(traitlets.Any, default, setting=True, reset_with_data=reset_with_data)


def declare_int_trait(default: int | None = None, *, reset_with_data: bool = False) -> int:
    """Declare an integer trait. With `reset_with_data`, assigning `data` resets it to None."""
    return _create_trait_field(_IntegerTrait, default, setting=True, reset_with_data=reset_with_data)


def declare_float_trait(default: float | None = None) -> float:
    return _create_trait_field(_FloatTrait, default, setting=True)


def declare_source_trait[T](default: T | None = None) -> T:
    """Declare a trait whose assignment makes the widget read its data again."""
    return _create_trait_field(traitlets.Any, default, source=True)


def declare_row_trait() -> int:
    """Declare the trait that holds the highlighted row, which linked widgets share."""
    return _create_trait_field(_IntegerTrait, None, setting=True, reset_with_data=True, view=True)


def declare_angle_trait(degrees: float) -> float:
    """Declare a viewing angle, which linked widgets share."""
    return _create_trait_field(_FloatTrait, degrees, setting=True, view=True)


def declare_derived_field() -> Any:
    """Declare a field that is no trait, and is None until `read_data` or a resolver sets it."""
    return field(default=None)


@dataclass(frozen=True, eq=False)
class Settings:
    """The values of a widget's traits, and the fields derived from them.

    A derived field keeps its value until a resolver replaces it or the data are read again.
    """

    data: object = declare_source_trait()

    timeline: Timeline | None = None  # of the data, once they are read
    is_data_read: bool = False
    assigned_traits: frozenset[str] = frozenset()  # set by the user, and not yet validated

    @property
    def row_count(self) -> int:
        return 0 if self.timeline is None else len(self.timeline)

    @property
    def is_large(self) -> bool:
        """Whether the data are so large that the cache must hold few results."""
        return self.row_count >= LARGE_ROW_COUNT

    def with_values(self, **values: Any) -> Self:
        """Return a copy with these fields replaced, for names that are known only at run time."""
        return replace(self, **values)

    def with_defaults(self, **defaults: object) -> Self:
        """Return a copy in which each named field that is None has its value from `defaults`."""
        return self.with_values(
            **{name: value for name, value in defaults.items() if getattr(self, name) is None}
        )

    def constrain_trait(
        self, name: str, allowed: Container[object], fallback: object, error: Exception
    ) -> Self:
        """Return a copy in which trait `name` is in `allowed`, and is marked as validated.

        A value outside `allowed` raises `error` if the user has just assigned it. If it is None, or a change
        of another trait ruled it out, `fallback` replaces it.
        """
        value = getattr(self, name)
        if value not in allowed:
            if name in self.assigned_traits and value is not None:
                raise error
            value = fallback
        return self.with_values(**{name: value}, assigned_traits=self.assigned_traits - {name})


def create_traits(settings_class: type[Settings]) -> dict[str, traitlets.TraitType]:
    """Return a new trait for each field that declares one. It allows None if its default is None."""
    traits = {}
    for settings_field in fields(settings_class):
        if metadata := settings_field.metadata:
            trait = metadata["trait_class"](settings_field.default, allow_none=settings_field.default is None)
            traits[settings_field.name] = trait.tag(**metadata["tags"])
    return traits
