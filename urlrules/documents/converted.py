"""What comes of converting a document."""

from enum import StrEnum
from typing import Literal, NamedTuple

from urlrules.extract.sections import Section

Form = Literal["text", "markdown", "html"]


class Problem(StrEnum):
    """Why a document has no content, in the summary's words."""

    ENCRYPTED = "encrypted"
    DAMAGED = "damaged"
    NO_TEXT = "no text layer"
    TIME = "over the time limit"
    MEMORY = "over the memory limit"


class Converted(NamedTuple):
    """A document's content and what it says about itself. With a `problem`, it has no content."""

    title: str | None = None
    author: str | None = None
    published: str | None = None
    modified: str | None = None
    language: str | None = None
    text: str = ""
    content: str | None = None
    sections: tuple[Section, ...] = ()
    problem: Problem | None = None


class Unreadable(Exception):
    """A document cannot be opened."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
