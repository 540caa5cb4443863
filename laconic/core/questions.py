"""A question that a study asks its participants."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Question(NamedTuple):
    text: str
    options: Sequence[str] = ()  # none: free text
    is_early: bool = False  # asked before the trials, and not after them
    is_required: bool = False
    screens_out: Sequence[str] = ()  # the options that end a session

    @property
    def accepted(self) -> list[str]:
        return [option for option in self.options if option not in self.screens_out]

    def as_stored(self) -> dict[str, Any]:
        """Its text and options, and whatever else is set."""
        return {"text": self.text, "options": list(self.options)} | {
            name: value for name, value in self._asdict().items() if value and name != "options"
        }
