"""How fast one visitor may open sessions, guess passwords, or use what is published."""

import ipaddress
from typing import Any

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest, HttpResponse

from experiments.domain.base import allowances
from experiments.views.base.errors import trouble

# Wrong passwords in a period. The first is the tightest, so that one stranger cannot lock an account's owner out.
GUESSES_AT_ONE_ACCOUNT_FROM_ONE_ADDRESS = 5
GUESSES_FROM_ONE_ADDRESS = 50
GUESSES_AT_ONE_ACCOUNT = 100


class TooManyGuesses(Exception):
    pass


def may_open_session(request: HttpRequest) -> bool:
    limit = settings.RUNS_PER_ADDRESS
    return not limit or allowances.take(f"session {visitor_address(request)}", limit)


def too_many(request: HttpRequest, title: str) -> HttpResponse:
    advice = f"Wait {allowances.PERIOD_SECONDS // 60} minutes, then try again."
    return trouble(request, 429, title, advice, retry_after=allowances.PERIOD_SECONDS)


class ThrottledBackend(ModelBackend):
    """Stands behind every login form, the admin's too."""

    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **kwargs: Any
    ) -> Any:
        address = visitor_address(request) if request else ""
        limits = {
            f"login {address} {username}": GUESSES_AT_ONE_ACCOUNT_FROM_ONE_ADDRESS,
            f"login from {address}": GUESSES_FROM_ONE_ADDRESS,
            f"login as {username}": GUESSES_AT_ONE_ACCOUNT,
        }
        # Taken before the password is checked, or guesses sent at the same moment would all get through.
        if not all(allowances.take(who, limit) for who, limit in limits.items()):
            raise TooManyGuesses
        if user := super().authenticate(request, username, password, **kwargs):
            for who in limits:
                allowances.give_back(who)
        return user


def visitor_address(request: HttpRequest) -> str:
    text = request.META.get("REMOTE_ADDR", "")
    if settings.DOMAIN:  # the proxy writes the last entry; any before it are the visitor's own claim
        text = request.headers.get("X-Forwarded-For", text).rpartition(",")[2].strip()
    try:
        address = ipaddress.IPv6Address(text)
    except ValueError:
        return text
    # One connection is given a whole /64.
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
