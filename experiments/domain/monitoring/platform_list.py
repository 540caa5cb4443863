"""Checks a study's sessions against the recruitment platform's own list of submissions."""

import re
from collections.abc import Sequence
from typing import IO, NamedTuple

from django.db import transaction

from experiments.domain.monitoring.watching import participants
from experiments.domain.play.enrolment import TURNED_BACK
from experiments.domain.play.sessions import lock_study
from experiments.models import PlatformList, Session, Study
from laconic.core.errors import LaconicError
from laconic.files.tables import NoHeader, Row, read_sheet, read_table, sheets_of

ID_COLUMN = (
    "participant id",
    "prolific pid",
    "prolific id",
    "survey code",
    "survey id",
    "platform id",
    "worker id",
    "id",
)
STATUS_COLUMN = ("status", "submission status")
MOST_BYTES = 20 * 2**20
MOST_IDS = 100_000
LONGEST_ID, LONGEST_STATUS = 200, 40
RETURNED, REJECTED = "returned", "rejected"
# Somebody who was let back in after one of these has two rows, and the other one counts.
GAVE_UP_PLACE = (RETURNED, "timed out")


class Mismatches(NamedTuple):
    not_sent: list[Session]
    # Not on the list either, but they came after everybody who is, so the list may only be older than they are.
    later: list[Session]
    returned: list[Session]
    rejected: list[Session]
    confirmed: int
    never_began: list[tuple[str, str]]  # (id, status) of those whom the platform sent, and still counts


def statuses_of(study: Study) -> dict[str, str] | None:
    """By id in lower case. None until a list has been given."""
    return PlatformList.objects.filter(study=study).values_list("statuses", flat=True).first()


def add_list(study: Study, file: IO[bytes]) -> int:
    """Adds to the earlier lists, since a pilot and the rest may be two studies on the platform. Returns its size."""
    ids = participants(study).exclude(platform_id="").values_list("platform_id", flat=True)
    found = read_submissions(file, {platform_id.lower() for platform_id in ids})
    with transaction.atomic():
        lock_study(study.pk)
        statuses = (statuses_of(study) or {}) | found
        if len(statuses) > MOST_IDS:
            raise LaconicError(f"the platform's lists may hold at most {MOST_IDS:,} ids in all")
        PlatformList.objects.update_or_create(study=study, defaults={"statuses": statuses})
    return len(found)


def forget_lists(study: Study) -> None:
    PlatformList.objects.filter(study=study).delete()


def read_submissions(file: IO[bytes], known: set[str]) -> dict[str, str]:
    """Each id's status. The column of ids is the one that holds most of the known ids, whatever its name."""

    def name_columns(first: list[str]) -> list[str]:
        """The first row is the header, whatever its words, unless it holds a participant's id."""
        return first if known.isdisjoint(map(str.lower, first)) else [ID_COLUMN[0], *map(str, range(1, len(first)))]

    statuses: dict[str, str] = {}
    try:
        rows = read_table(file, [ID_COLUMN], [STATUS_COLUMN], name_columns)
    except NoHeader:
        # A bare list. The reader takes its first line for a header, which it is not if it looks like an id.
        file.seek(0)
        (first, *_), rows = read_sheet(next(iter(sheets_of(file).values()), b""), [])
        if first in known or re.fullmatch(r"\S*\d\S*", first):
            statuses[first] = ""
    column = max(rows[0] if rows else [""], key=lambda name: len(known.intersection(_ids(rows, name))))
    for platform_id, row in zip(_ids(rows, column), rows, strict=True):
        status = " ".join(re.findall(r"[^\W_]+", row.get(STATUS_COLUMN[0], "").lower()))[:LONGEST_STATUS]
        if 0 < len(platform_id) <= LONGEST_ID and (platform_id not in statuses or status not in GAVE_UP_PLACE):
            statuses[platform_id] = status
    if known.isdisjoint(statuses):
        raise LaconicError("no column holds the id of anybody in this study. Is it another study’s export?")
    return statuses


def _ids(rows: Sequence[Row], column: str) -> list[str]:
    return [row[column].lower() for row in rows]


def mismatches(study: Study, statuses: dict[str, str]) -> Mismatches:
    """Those who turned back at the door gave no data, and are left out."""
    everybody = list(participants(study).defer("answers", "tally").order_by("started_at", "pk"))
    began = [session for session in everybody if session.status not in TURNED_BACK]
    listed = [session for session in began if session.platform_id.lower() in statuses]
    unlisted = [session for session in began if session.platform_id.lower() not in statuses]
    covered_until = max((each.started_at for each in everybody if each.platform_id.lower() in statuses), default=None)
    arrived = {session.platform_id.lower() for session in everybody}
    return Mismatches(
        not_sent=[session for session in unlisted if covered_until and session.started_at <= covered_until],
        later=[session for session in unlisted if not covered_until or session.started_at > covered_until],
        returned=[session for session in listed if statuses[session.platform_id.lower()] == RETURNED],
        rejected=[session for session in listed if statuses[session.platform_id.lower()] == REJECTED],
        confirmed=len(listed),
        never_began=[item for item in statuses.items() if item[0] not in arrived and item[1] not in GAVE_UP_PLACE],
    )
