"""The exceptions raised for a caller's input. Any other exception is a bug, and is never caught."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


class SuggestedOption(NamedTuple):
    """An option that resolves an error, as data, so that each interface can phrase it in its own terms.

    Attributes
    ----------
    option : str
        The keyword argument, or the Workbench's trait.
    value : object
        The value to pass, or `...` if the user must choose it.
    condition : str
        When it applies, such as "if the rows are replicates".
    python_instruction : str
        The instruction for a Python caller, if it is not "pass option=value".
    """

    option: str
    value: object = ...
    condition: str = ""
    python_instruction: str = ""


type InstructionFormatter = Callable[[SuggestedOption], str]


def format_python_instruction(suggestion: SuggestedOption) -> str:
    """Return the instruction for a Python caller, such as "pass time=False"."""
    value = "" if suggestion.value is ... else repr(suggestion.value)
    return suggestion.python_instruction or f"pass {suggestion.option}={value}"


def format_suggestions(
    suggestions: Iterable[SuggestedOption],
    format_instruction: InstructionFormatter = format_python_instruction,
) -> str:
    """Join `suggestions` into one sentence. One for which `format_instruction` returns "" is omitted."""
    sentence = ", or ".join(
        f"{instruction} {suggestion.condition}".strip()
        for suggestion in suggestions
        if (instruction := format_instruction(suggestion))
    )
    return sentence and f"{sentence[0].upper()}{sentence[1:]}."


class InvalidInputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the fix.

    Parameters
    ----------
    cause : str
        What is invalid, with the parameter's name and value.
    *suggestions : SuggestedOption
        The options that resolve the error.
    code : str, optional
        The kind of error. The default is the class's own, "invalid_value".

    Attributes
    ----------
    code : str
        The kind of error, such as "duplicate_time". Test this, and not the message's text.
    cause : str
        The message without its suggestions.
    suggestions : tuple of SuggestedOption
        The options that resolve it, each with `option`, `value` and `condition`.

    Examples
    --------
    >>> try:
    ...     edm.simplex([3, 3, 3, 3])
    ... except edm.InvalidInputError as error:
    ...     print(error.code)
    constant_variable
    """

    code = "invalid_value"

    def __init__(self, cause: str, *suggestions: SuggestedOption, code: str | None = None) -> None:
        super().__init__(cause, *suggestions)
        self.cause, self.suggestions = cause, suggestions
        self.code = code or self.code

    def __str__(self) -> str:
        return self.format_message()

    def format_message(self, format_instruction: InstructionFormatter = format_python_instruction) -> str:
        """Return the cause, followed by the suggestions as `format_instruction` phrases them."""
        return f"{self.cause} {format_suggestions(self.suggestions, format_instruction)}".rstrip()


class InsufficientDataError(InvalidInputError):
    """The data are too few for these settings, though they may suffice for others.

    Parameters
    ----------
    cause : str
        How many rows or states are available, and how many are required.
    *suggestions : SuggestedOption
        The options that resolve the error.
    code : str, optional
        The kind of error. The default is "insufficient_data".

    Attributes
    ----------
    code : str
        The kind of error.
    cause : str
        The message without its suggestions.
    suggestions : tuple of SuggestedOption
        The options that resolve it, each with `option`, `value` and `condition`.

    Examples
    --------
    >>> try:
    ...     edm.simplex([1, 4, 2, 8], E=3)
    ... except edm.InsufficientDataError as error:
    ...     print(error.code)
    insufficient_data
    """

    code = "insufficient_data"


class InvalidTypeError(InvalidInputError, TypeError):
    """The data or an option has a type that cannot be used."""

    code = "invalid_type"


class TableReadError(InvalidInputError):
    """`read_table` cannot read the file, or can read it in more than one way."""

    code = "unreadable_table"
