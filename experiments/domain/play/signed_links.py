"""Prolific's signed links ("secure external URL"), which prove that Prolific sent this id to this study.

Prolific's token lasts only minutes. So it is swapped at the door for a pass of our own, which outlasts reading the
consent text."""

import logging
import threading
import time
from datetime import timedelta
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import signing

from experiments.domain.play import platforms
from experiments.models import Study

logger = logging.getLogger(__name__)

TOKEN_PARAMETER = "prolific_token"
PASS_PARAMETER = "pass"
ISSUER = "https://www.prolific.com"
PASS_LASTS = timedelta(hours=24)
CLOCK_SLACK_SECONDS = 60
KEYS_LAST_SECONDS = 3600
FETCH_EVERY_SECONDS = 10  # at most, however many made-up tokens arrive
FETCH_TIMEOUT_SECONDS = 5
WAIT_SECONDS = 0.3  # by the one request that starts a fetch; no other waits at all


class NotSigned(Exception):
    """The link has no token, or one that is forged, too old, or meant for another study or person."""


class KeysUnavailable(Exception):
    """Prolific's keys have not arrived, so the link cannot be checked just now."""


def are_required(study: Study) -> bool:
    return study.requires_signed_links and study.platform == Study.Platform.PROLIFIC and not study.is_simulated


def pass_for(study: Study, platform_id: str, token: str, address: str) -> str:
    """Checks the token that came to `address`, the study's link, and returns a pass."""
    import jwt  # only a site that uses signed links loads its cryptography

    try:
        # Before the keys, so that a visitor whom a dead key server keeps waiting is told when their link has run out.
        jwt.decode(token, options={"verify_signature": False, "verify_exp": True}, leeway=CLOCK_SLACK_SECONDS)
        key = _keys(settings.PROLIFIC_KEYS_URL).find(jwt.get_unverified_header(token).get("kid"))
        options: Any = {"require": ["exp", "aud"], "verify_aud": False}  # checked below, without its query
        claims = jwt.decode(token, key, ["RS256"], options, issuer=ISSUER, leeway=CLOCK_SLACK_SECONDS)
        audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
        is_for_us = any(_is_for(str(audience), address) for audience in audiences)
    except (jwt.PyJWTError, ValueError) as error:
        raise NotSigned from error
    sent = claims["prolific"] if isinstance(claims.get("prolific"), dict) else {}
    signed_id = platforms.platform_id(study, {name: str(value) for name, value in sent.items()})
    if not (is_for_us and platform_id and platform_id == (signed_id or sent.get("PROLIFIC_PID"))):
        raise NotSigned
    return _signer(study, platform_id).sign("")


def is_pass(study: Study, platform_id: str, text: str) -> bool:
    try:
        _signer(study, platform_id).unsign(text, max_age=PASS_LASTS)
    except signing.BadSignature:
        return False
    return True


def _signer(study: Study, platform_id: str) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=f"signed link {study.link} {platform_id}", sep=".")


def _is_for(audience: str, address: str) -> bool:
    """Prolific's reference calls the audience the site's domain. The study's whole address will do too."""
    theirs, ours = urlsplit(audience if "//" in audience else f"//{audience}"), urlsplit(address)
    return theirs.netloc.lower() == ours.netloc.lower() and theirs.path.rstrip("/") in ("", ours.path.rstrip("/"))


class _Keys:
    """Fetched on a thread of their own, so that a slow key server holds up none of those that serve players."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.by_id: dict[str | None, Any] = {}
        self.lock = threading.Lock()
        self.asked_at = self.fetched_at = float("-inf")

    def find(self, key_id: str | None) -> Any:
        is_known = key_id in self.by_id
        if not is_known or time.monotonic() - self.fetched_at > KEYS_LAST_SECONDS:
            fetch = self._start_fetch()
            if fetch and not is_known:
                fetch.join(WAIT_SECONDS)
        if key := self.by_id.get(key_id):
            return key
        # It may be a key that Prolific has only just begun to use, so the visitor is asked to try again.
        raise KeysUnavailable

    def _start_fetch(self) -> threading.Thread | None:
        with self.lock:
            if time.monotonic() - self.asked_at < FETCH_EVERY_SECONDS:
                return None
            self.asked_at = time.monotonic()
        thread = threading.Thread(target=self._fetch, daemon=True)
        thread.start()
        return thread

    def _fetch(self) -> None:
        import jwt

        try:
            client = jwt.PyJWKClient(self.url, headers={"User-Agent": "Laconic"}, timeout=FETCH_TIMEOUT_SECONDS)
            self.by_id = {key.key_id: key for key in client.get_signing_keys()}
            self.fetched_at = time.monotonic()
        except (jwt.PyJWTError, OSError, ValueError) as error:
            logger.warning("Could not fetch Prolific's keys, and will use any earlier ones: %s", error)


_keys = cache(_Keys)
