"""Personal tokens, by which a script acts as a researcher."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from experiments.models import ApiToken
from laconic.core.errors import LaconicError

PREFIX = "laconic_"  # so that people and secret scanners can tell what they have found
LONGEST_NAME = 60
MOST_TOKENS = 50
DOUBLE_CLICK = timedelta(seconds=5)
USE_NOTED_EVERY = timedelta(minutes=1)


@transaction.atomic
def create_token(user: Any, name: str) -> str:
    """The secret, which cannot be had again."""
    if not 0 < len(name := name.strip()) <= LONGEST_NAME or not name.isprintable():
        raise LaconicError(f"Give the token a name of 1 to {LONGEST_NAME} characters, on one line.")
    if not User.objects.select_for_update(no_key=True).get(pk=user.pk).is_active:
        raise LaconicError(f"{user} is deactivated.")
    # After a double click the browser shows only the second answer, so nobody has seen the first secret.
    user.api_tokens.filter(name=name, last_used_at=None, created_at__gt=timezone.now() - DOUBLE_CLICK).delete()
    if user.api_tokens.filter(name=name).exists():
        raise LaconicError(f"There is a token named “{name}” already. Revoke it, or choose another name.")
    if user.api_tokens.count() >= MOST_TOKENS:
        raise LaconicError(f"An account may have {MOST_TOKENS} tokens. Revoke one first.")
    secret = PREFIX + secrets.token_hex(20)  # the log's formatter hides up to 40 hex digits
    user.api_tokens.create(name=name, digest=_digest(secret))
    return secret


def user_of(secret: str) -> User | None:
    token = ApiToken.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    if not token:
        return None
    if not token.last_used_at or token.last_used_at < timezone.now() - USE_NOTED_EVERY:
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=timezone.now())
    return token.user


def _digest(secret: str) -> str:
    """A quick hash will do, since 160 random bits cannot be guessed as a password can."""
    return hashlib.sha256(secret.encode()).hexdigest()
