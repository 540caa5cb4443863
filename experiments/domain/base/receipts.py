"""Which forms have been sent already. Kept in the database, so that it holds between processes."""

import time
from datetime import timedelta

from django.utils import timezone

from experiments.models import Receipt

KEPT_FOR = timedelta(hours=1)
LONGEST_WAIT_SECONDS = 20


def claim(key: str) -> Receipt | None:
    """None if the caller is the one to handle this form, and must then `settle` or `release` it.

    Otherwise the receipt of whoever was first. It has no location if they have not finished after a long wait.
    """
    forget_old()
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while True:
        # The key is unique, so of those who come at the same moment only one creates the row.
        receipt, is_first = Receipt.objects.get_or_create(key=key)
        if is_first:
            return None
        if receipt.location or time.monotonic() > deadline:
            return receipt
        time.sleep(0.05)


def settle(key: str, location: str, messages: list[tuple[int, str]]) -> None:
    Receipt.objects.filter(key=key).update(location=location, messages=messages)


def release(key: str) -> None:
    """The form changed nothing, so it may be sent again."""
    Receipt.objects.filter(key=key).delete()


def forget_old() -> None:
    Receipt.objects.filter(sent_at__lt=timezone.now() - KEPT_FOR).delete()
