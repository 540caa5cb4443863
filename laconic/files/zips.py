"""Streams a zip, holding one piece of one member at a time."""

from collections.abc import Iterable, Iterator

from zipstream import ZIP_DEFLATED, ZipStream

Member = tuple[str, bytes | Iterable[bytes]]
LOST_FILES = "LOST-FILES.txt"  # lists what a zip should hold, and the site no longer has


def zip_chunks(members: Iterable[Member]) -> Iterator[bytes]:
    """A zip of (name, content), for a streaming response or a file. Each member is read before the next is asked for.

    A zip's directory comes last, so one that is cut short does not open.
    """
    stream = ZipStream(compress_type=ZIP_DEFLATED)
    for name, content in members:
        # PNGs are deflated already. Level 0 rather than ZIP_STORED, which streaming readers cannot find the end of.
        stream.add(content, name, compress_level=0 if name.endswith(".png") else 1)
        yield from stream.all_files()
    yield from stream.footer()
