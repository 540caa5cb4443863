"""Files for Prolific's bulk bonus payment. The site remembers who is in one, and which have been paid."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from experiments.domain.base.seen import check_unchanged
from experiments.domain.monitoring.payments import Payment, payments
from experiments.domain.monitoring.platform_list import statuses_of
from experiments.domain.monitoring.watching import participants
from experiments.models import Bonus, BonusFile, Session, Study
from laconic.core.errors import LaconicError

PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
# Participants can type their own id into the link. One with a comma or a line break could name its own bonus.
PLAIN_ID = re.compile(r"\w[\w.@-]*", re.ASCII)
PAID_LINE = re.compile(r'"?([\w.@-]+)"?\s*[,;\t]\s*"?(\d{1,9}(?:[.,]\d{1,2})?)"?')


class Owed(NamedTuple):
    """Those who have earned a bonus and are in no file yet."""

    payable: list[Payment]
    left_out: list[tuple[Payment, str]]  # with the reason

    @property
    def state(self) -> list[tuple[int, str, bool]]:
        return [(row.session.pk, str(row.bonus), bool(row.flags)) for row in self.payable]


def owed(study: Study, rate: Decimal) -> Owed:
    waiting = participants(study).filter(status=Session.Status.COMPLETED, bonus=None)
    statuses, found = statuses_of(study), Owed([], [])
    for row in payments(waiting.order_by("pk"), rate) if rate else []:
        if row.bonus and (reason := _why_not_payable(row.session.platform_id.lower(), statuses)):
            found.left_out.append((row, reason))
        elif row.bonus:
            found.payable.append(row)
    return found


def _why_not_payable(platform_id: str, statuses: dict[str, str] | None) -> str:
    """Prolific refuses a whole file if one of its ids did not take part."""
    if not platform_id:
        return "Has no platform id"
    if statuses is None:
        return "" if PROLIFIC_ID.fullmatch(platform_id) else "Not a Prolific id"
    if platform_id not in statuses:
        return "Not on the platform’s list"
    return "" if PLAIN_ID.fullmatch(platform_id) else "The id cannot be written in a bonus file"


def make_file(study: Study, rate: Decimal, with_flagged: bool, seen: str | None = None) -> BonusFile:
    due = owed(study, rate)
    check_unchanged(seen, due.state, "No file was made, as the list of who is owed has changed. Here is the new one.")
    rows = [row for row in due.payable if with_flagged or not row.flags]
    if not rows:
        raise LaconicError("Everybody who is owed a bonus is flagged." if due.payable else "Nobody is owed a bonus.")
    return _file(study, {row.session.pk: row.bonus for row in rows})


@transaction.atomic
def _file(study: Study, amounts: dict[int, Decimal], is_paid: bool = False) -> BonusFile:
    file = study.bonus_files.create(paid_at=timezone.now() if is_paid else None)
    lines = (Bonus(file=file, session_id=pk, amount=amount) for pk, amount in sorted(amounts.items()))
    Bonus.objects.bulk_create(lines, batch_size=500, ignore_conflicts=True)
    if file.bonuses.count() != len(amounts):
        raise LaconicError("Nothing was done, as some of these people are in a bonus file already.")
    return file


def file_text(file: BonusFile) -> str:
    """Prolific's format: no header, and amounts in whole units of the currency."""
    lines = file.bonuses.order_by("session").values_list("session__platform_id", "amount")
    return "".join(f"{_as_on_prolific(platform_id)},{amount}\n" for platform_id, amount in lines if platform_id)


def _as_on_prolific(platform_id: str) -> str:
    return platform_id.lower() if PROLIFIC_ID.fullmatch(platform_id.lower()) else platform_id


def set_paid(file: BonusFile, is_paid: bool) -> None:
    changed = BonusFile.objects.filter(pk=file.pk, paid_at__isnull=is_paid)
    changed.update(paid_at=timezone.now() if is_paid else None)


def discard(file: BonusFile) -> None:
    """Its people are owed again."""
    if not BonusFile.objects.filter(pk=file.pk, paid_at=None).delete()[0]:
        raise LaconicError("That file is marked as paid, so it stays.")


def record_paid(study: Study, lines: Iterable[str]) -> BonusFile:
    """Notes bonuses that were paid from a file that the site does not remember."""
    rate = study.bonus_per_100_points
    by_id = {row.session.platform_id.lower(): row for row in payments(participants(study), rate)}
    amounts = {}
    for number, line in enumerate(lines, 1):
        if not (line := line.strip("\ufeff,; \t")):
            continue
        if not (match := PAID_LINE.fullmatch(line)):
            raise LaconicError(f"Line {number} is not an id and an amount, as in a bonus file.")
        row, amount = by_id.get(match[1].lower()), Decimal(match[2].replace(",", "."))
        if row is None:
            raise LaconicError(f"Line {number} names nobody in this study. Is it from another study’s file?")
        # The same people often take several of a lab's studies, so only the amounts tell their files apart.
        if row.bonus and amount != row.bonus:
            raise LaconicError(
                f"Line {number} pays {amount}, where that person earned {row.bonus}. Is it from another study’s file?"
            )
        amounts[row.session.pk] = amount
    if not amounts:
        raise LaconicError("Paste the lines that you paid.")
    return _file(study, amounts, is_paid=True)
