import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.domain.monitoring.participant_flow import participant_flow
from experiments.domain.monitoring.platform_list import read_submissions, statuses_of
from experiments.domain.play import enrolment, sessions
from laconic.core.errors import LaconicError
from tests.factories import make_study, make_user, play
from tests.galleries import as_user, rows

A, B, C, D = (f"5{letter * 23}" for letter in "abcd")
HEADER = "Submission id,Participant id,Status,Started at,Completion code,Age\n"


def export(*people):
    return HEADER + "".join(
        f"{n:024},{who},{status},2027-01-04T12:00:00Z,C1,37\n" for n, (who, status) in enumerate(people)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (export((A, "AWAITING REVIEW"), (B, "TIMED-OUT")), {A: "awaiting review", B: "timed out"}),
        (export((A, "APPROVED"), (A, "RETURNED"), (B, "RETURNED"), (B, "APPROVED")), {A: "approved", B: "approved"}),
        (f"Pilot\n\nsession_id;participant_id;status\n1;{A.upper()};Returned\n;;\n", {A: "returned"}),
        (f"id,Code\n1,{A}\n2,{C}\n", {A: "", C: ""}),
        (f"Name,Code,Status\nOne,{A},done\nTwo,,\n", {A: "done"}),
        (f"{C}\n{A}\n", {C: "", A: ""}),
        (f"{A}\n", {A: ""}),
    ],
)
def test_any_table_with_a_column_of_ids_is_read(text, expected):
    assert read_submissions(io.BytesIO(text.encode()), {A, B}) == expected


@pytest.mark.parametrize("text", [export((C, "APPROVED")), HEADER, ""])
def test_a_table_with_nobody_of_the_study_is_refused(text):
    with pytest.raises(LaconicError):
        read_submissions(io.BytesIO(text.encode()), {A, B})


@pytest.mark.django_db
def test_made_up_and_returned_ids_are_shown_and_can_be_excluded_or_erased():
    study = make_study(owner=make_user(), platform="prolific")
    client, page = as_user(study.owner), f"/studies/{study.slug}/platform/"
    scouts = [play(study, "gave_up", steps=1, platform_id=f"made-up-{n}") for n in range(6)]
    for scout in scouts[1:]:
        sessions.withdraw(scout)
    enrolment.enrol(study, "a" * 32, "declined", "no_consent")
    play(study, platform_id=A.upper())
    returned, late = play(study, trials=2, platform_id=B), play(study, platform_id=C)

    def upload(text):
        return client.post(page, {"file": SimpleUploadedFile("export.csv", text.encode())}, follow=True)

    assert "another study’s export" in upload(export((D, "APPROVED"))).text and statuses_of(study) is None
    shown = upload(export((A, "APPROVED"), (B, "RETURNED"), (D, "AWAITING REVIEW")))
    found = shown.context["found"]
    assert (found.not_sent, found.later, found.returned) == (scouts, [late], [returned])
    assert found.never_began == [(D, "awaiting review")]
    assert f'value="{late.pk}" >' in shown.text and f'value="{returned.pk}" checked>' in shown.text

    client.post(page + "exclude/", {"reason": "not_sent", "session": [scout.pk for scout in scouts]})
    asked = {"reason": "returned", "session": [returned.pk]}
    assert "Erase for good" in client.post("/participants/erase/", asked).text and returned.trials.exists()
    assert client.post("/participants/erase/", asked | {"confirm": ""}).url == page
    flow = participant_flow(study)
    assert (flow["reasons"], flow["withdrew"], flow["analysed"]) == ([("Not sent by the platform", 6)], 1, 2)

    found = upload(export((C, "APPROVED"))).context["found"]  # the main study's export, after the pilot's
    assert (found.confirmed, found.later) == (3, [])
    listed = {
        row["platform_id"]: row["platform_status"]
        for row in rows(client.get(f"/studies/{study.slug}/payments.csv").content)
    }
    assert (listed[B], listed["made-up-0"]) == ("returned", "not listed")
    client.post(page + "forget/")
    assert statuses_of(study) is None
