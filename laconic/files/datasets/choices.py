"""What a person may choose about how a data set is read, and the questions that arise where they have not."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from laconic.core.words import first_few

NONE = "none"  # in place of a table, a column or a pattern
EVERYTHING = "."  # in place of a subfolder
EXAMPLES = 5

# Whether a name stands for one of the classes that the photos are to join.
IsClass = Callable[[str], bool]


@dataclass(frozen=True)
class Choices:
    """Each is empty where the reader is to work it out."""

    subfolder: str = ""
    skip: str = ""  # a pattern of file names
    table: str = ""
    file_column: str = ""
    label_column: str = ""
    folder_level: str = ""  # "2", "2-3" or "last"
    label: str = ""  # of the photos that no table labels
    imagenet_indices: bool | None = None
    classes_for: dict[str, str] = field(default_factory=dict)  # by label; "" leaves its photos out
    accepted_members: list[str] = field(default_factory=list)  # classes that may have the members of their name
    overwrite: bool = False  # whether tables replace what the collection's photos have already


class Question(NamedTuple):
    """There is more than one sensible reading, or none. Setting the choice to one of the answers settles it."""

    choice: str
    text: str
    answers: dict[str, str]  # what each gives


@dataclass
class Reading:
    """How a data set was read, for a person to check."""

    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    alternatives: dict[str, dict[str, str]] = field(default_factory=dict)  # by choice, as a question's answers

    def offer(self, choice: str, answers: dict[str, str]) -> None:
        self.alternatives[choice] = answers | self.alternatives.get(choice, {})

    def ask(self, choice: str, text: str, answers: dict[str, str]) -> None:
        self.offer(choice, answers)
        if all(question.choice != choice for question in self.questions):
            self.questions.append(Question(choice, text, answers))


def some(texts: Iterable[str], most: int = EXAMPLES) -> str:
    """The first few different ones, for a message."""
    return first_few([text[:60] for text in dict.fromkeys(texts) if text], most)
