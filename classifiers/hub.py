"""Downloads from Hugging Face, within a limit of size that the installation sets."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError

from laconic.core.errors import LaconicError

LIMIT_SETTING = "LACONIC_DOWNLOAD_LIMIT_GB"
DEFAULT_LIMIT_GB = 4

# It asks for a token at every start, which public weights do not need. Its failures reach us as exceptions.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


def check_size(name: str, size: float) -> None:
    """Refuse a download of this many bytes if it is past the limit."""
    try:
        limit = float(os.environ.get(LIMIT_SETTING) or DEFAULT_LIMIT_GB)
    except ValueError:
        raise LaconicError(f"{LIMIT_SETTING} must be a number of gigabytes, such as 4") from None
    if not size <= limit * 1e9:
        raise LaconicError(
            f"{name} is a download of {size / 1e9:.2g} GB, and the limit is {limit:g} GB. "
            f"An admin can raise it with {LIMIT_SETTING}."
        )


def download(repository: str, revision: str, patterns: Sequence[str]) -> Path:
    """The cache's folder with the files that match, in the repository's top folder. Its name is their commit.

    If Hugging Face cannot be reached, an earlier download serves.
    """
    try:
        planned = _plan(repository, revision, patterns)
    except Exception as error:  # the hub's client, and the HTTP client beneath it, each have errors of their own
        return _cached(repository, revision, error)
    check_size(repository, sum(_size(file) for file in planned if file.will_download))
    if not planned:
        raise LaconicError(f"{repository} holds none of the files of a model")
    try:
        # By commit, so that these are the files that were measured.
        commit, names = planned[0].commit_hash, [file.filename for file in planned]
        folder = Path(huggingface_hub.snapshot_download(repository, revision=commit, allow_patterns=names))
        if any(file.will_download for file in planned):
            # Downloads nothing. It notes which commit the revision stands for, for when there is no connection.
            huggingface_hub.snapshot_download(repository, revision=revision or None, ignore_patterns="*")
        return folder
    except Exception as error:
        raise LaconicError(f"{repository} could not be downloaded: {error}") from error


def check_one_of(repository: str, files: Sequence[str]) -> None:
    """Before another library downloads one of these files by itself."""
    if not any(cached_revision(repository, file) for file in files):
        with huggingface_hub.utils.disable_progress_bars():
            check_size(repository, max(map(_size, _plan(repository, "", files)), default=0))


def cached_revision(repository: str, file: str) -> str:
    """The commit that a downloaded file is from, or nothing if it has not been downloaded."""
    path = huggingface_hub.try_to_load_from_cache(repository, file)
    return Path(path).parent.name if isinstance(path, str) else ""


def _plan(repository: str, revision: str, patterns: Sequence[str]) -> list[huggingface_hub.DryRunFileInfo]:
    return huggingface_hub.snapshot_download(
        repository, revision=revision or None, allow_patterns=list(patterns), ignore_patterns="*/*", dry_run=True
    )


def _size(file: huggingface_hub.DryRunFileInfo) -> int:
    if file.file_size is None:
        raise LaconicError(f"the size of {file.filename} is not stated, so it is not downloaded")
    return file.file_size


def _cached(repository: str, revision: str, error: Exception) -> Path:
    if isinstance(
        config := huggingface_hub.try_to_load_from_cache(repository, "config.json", None, revision or None), str
    ):
        return Path(config).parent
    refusal = error if isinstance(error, HfHubHTTPError) else error.__cause__
    if isinstance(refusal, HfHubHTTPError) and refusal.response.status_code in (401, 403, 404):
        raise LaconicError(
            f"Hugging Face has no public model {repository}{' at ' + revision if revision else ''}. Check its "
            "spelling. A private or gated model needs an admin to set HF_TOKEN."
        ) from error
    raise LaconicError(f"{repository} could not be downloaded: {error}") from error
