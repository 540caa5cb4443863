import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from laconic.core.errors import LaconicError


@contextmanager
def private_output(path: Path) -> Iterator[IO[bytes]]:
    """A new file that only its owner can read, and that takes its name once it is whole. "-" is standard output."""
    if str(path) == "-":
        if sys.stdout.isatty():
            raise LaconicError("Redirect the output to a file (and give docker compose exec -T).")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    refuse_to_overwrite(path)
    if not path.parent.is_dir():
        raise LaconicError(f"There is no folder {path.parent}.")
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def refuse_to_overwrite(path: Path) -> None:
    if path.exists():
        raise LaconicError(f"{path} exists already. Choose another name.")
