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
    with _draft(path) as file:
        yield file
        file.flush()
        os.fsync(file)


@contextmanager
def _draft(path: Path) -> Iterator[IO[bytes]]:
    """A process that is killed cannot delete its draft, which holds participants' data. So on Linux the draft has no
    name, and goes with the process. Elsewhere its name shows what it is."""
    try:
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o600)
    except (AttributeError, OSError):
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".partial")
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)
    else:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            refuse_to_overwrite(path)
            # Naming a folder's descriptor, though unused, makes Python use the call that follows /proc's link.
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)


def refuse_to_overwrite(path: Path) -> None:
    if path.exists():
        raise LaconicError(f"{path} exists already. Choose another name.")
