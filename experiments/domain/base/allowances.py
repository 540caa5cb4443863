"""Limits on how often a thing may be done. Counted in the database, which all processes share even without Redis."""

from datetime import UTC, datetime

from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from experiments.models import Allowance

PERIOD_SECONDS = 600


def take(who: str, limit: int) -> bool:
    """Use up one of the turns that `who` has in this period. False if none is left."""
    key, ends_at = _current(who)
    unspent = Allowance.objects.filter(key=key, used__lt=limit)
    if unspent.update(used=F("used") + 1):
        return True
    Allowance.objects.filter(ends_at__lt=timezone.now()).delete()
    Allowance.objects.bulk_create([Allowance(key=key, ends_at=ends_at)], ignore_conflicts=True)
    return bool(unspent.update(used=F("used") + 1))


def give_back(who: str) -> None:
    Allowance.objects.filter(key=_current(who)[0], used__gt=0).update(used=F("used") - 1)


def _current(who: str) -> tuple[str, datetime]:
    end = (int(timezone.now().timestamp()) // PERIOD_SECONDS + 1) * PERIOD_SECONDS
    # The period is hashed too, so that one visitor's rows cannot be linked.
    return salted_hmac("allowance", f"{end} {who}", algorithm="sha256").hexdigest(), datetime.fromtimestamp(end, UTC)
