"""Keeping a chat model's replies, and reading the class that one names."""

import os
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol

from classifiers.options import spoken


class Replies(Protocol):
    """Replies by the hash of their request. A dict will do."""

    def get(self, request: str, /) -> str | None: ...

    def __setitem__(self, request: str, reply: str, /) -> None: ...


class RepliesOnDisk:
    """For commands and scripts, which have no site: a file in the user's cache folder."""

    def __init__(self) -> None:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "laconic"
        folder.mkdir(parents=True, exist_ok=True)
        self._file = folder / "chat-replies.sqlite3"
        self._run("CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT)")

    def get(self, request: str) -> str | None:
        return next(iter(self._run("SELECT reply FROM replies WHERE request = ?", request)), None)

    def __setitem__(self, request: str, reply: str) -> None:
        self._run("INSERT OR IGNORE INTO replies VALUES (?, ?)", request, reply)

    def _run(self, sql: str, *values: str) -> list[str]:
        with closing(sqlite3.connect(self._file, timeout=30)) as connection, connection:
            return [value for (value,) in connection.execute(sql, values)]


def class_named(reply: str, names: Sequence[str]) -> int | None:
    """The one class that the reply mentions, in any letter case or with a plural s. None, or several, is no answer."""
    if reply.strip() in names:
        return names.index(reply.strip())
    text, mentioned = f" {_words(reply)} ", set()
    # The longest first, and each is then taken out, so that "sea lion" is not also "lion".
    for position, name in sorted(enumerate(map(_words, names)), key=lambda pair: -len(pair[1])):
        # In a sentence, "a" and "I" are words, not the classes of an alphabet.
        if name and (len(name) > 1 or name.isdigit() or text.strip() == name):
            plural = "(?:e?s)?" if len(name) > 2 else ""
            text, count = re.subn(f"(?<= ){re.escape(name)}{plural}(?= )", "|", text)
            mentioned |= {position} if count else set()
    return mentioned.pop() if len(mentioned) == 1 else None


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", spoken(text).casefold()))
