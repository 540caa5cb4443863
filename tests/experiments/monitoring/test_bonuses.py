import re

import pytest

from experiments.domain.play import enrolment, sessions
from experiments.models import PlatformList
from tests.factories import make_study, make_user, play
from tests.galleries import as_user, rows

pytestmark = pytest.mark.django_db

A, B, C, D = (letter * 24 for letter in "abcd")


class Desk:
    """The owner at a study's payment page."""

    def __init__(self, query="", **design):
        self.study = make_study(owner=make_user(), **{"bonus_per_100_points": "0.05"} | design)
        self.client, self.base, self.query = as_user(self.study.owner), f"/studies/{self.study.slug}/", query

    def play(self, platform_id, **manner):
        return play(self.study, **{"steps": 1} | manner, platform_id=platform_id)

    def page(self):
        return self.client.get(f"{self.base}payment/{self.query}").text

    def make(self, **fields):
        """The new file's text, or else the page that says why there is none."""
        before = self.study.bonus_files.count()
        page = self.client.post(f"{self.base}bonuses/{self.query}", {"with_flagged": "on"} | fields, follow=True)
        return self.client.get(self.latest()).text if self.study.bonus_files.count() > before else page.text

    def latest(self):
        return f"{self.base}bonuses/{self.study.bonus_files.latest('pk').pk}/"

    def mark(self, deed):
        return self.client.post(self.latest(), {"deed": deed}, follow=True).text

    def paid(self):
        listed = rows(self.client.get(f"{self.base}payments.csv").content)
        return {row["platform_id"]: row["bonus_paid"] for row in listed if row["bonus_paid"]}


def test_the_bonus_file_pays_early_right_guesses_best():
    desk = Desk("?rate=0.01", trials_per_person=6, reductions=["resolution"])  # the promised rate wins
    desk.play(A)
    desk.play(B.upper(), steps=99)
    desk.play("1" * 24, outcome=lambda turn: "right" if turn.position % 3 == 0 else "wrong")  # by chance
    desk.play("2" * 24, steps=0)
    desk.play("3" * 24, trials=2)
    sessions.exclude(desk.play("4" * 24), "pilot")
    play(desk.study, steps=1, session=enrolment.preview(desk.study))
    assert desk.make() == f"{A},0.30\n{B},0.06\n"


def test_only_ids_that_prolific_will_take_go_in_and_the_rest_are_named():
    desk = Desk()
    for platform_id in (A, B, "test", "typed,9.99", ""):
        desk.play(platform_id)
    page = desk.page()
    assert "<code>test</code>" in page and "<code>typed,9.99</code>" in page and "Has no platform id" in page
    assert desk.make() == f"{A},0.20\n{B},0.20\n"
    desk.mark("discard")
    PlatformList.objects.create(study=desk.study, statuses=dict.fromkeys([A, "test", "typed,9.99"], ""))
    assert desk.make() == f"{A},0.20\ntest,0.20\n"
    assert re.search(f"{B}</code>.*Not on the platform’s list", desk.page())


def test_a_bonus_that_was_not_promised_can_be_given_at_a_fine_rate():
    desk = Desk(bonus_per_100_points=0)
    desk.play(A)
    assert "Nobody is owed" in desk.make()
    assert "greater than or equal to 0" in desk.client.get(f"{desk.base}payments.csv?rate=-1", follow=True).text
    assert rows(desk.client.get(f"{desk.base}payments.csv?rate=0.0125").content)[0]["bonus"] == "0.05"
    desk.query = "?rate=0.0125"
    assert desk.make() == f"{A},0.05\n"


def test_nobody_is_paid_twice_and_nobody_is_missed():
    desk = Desk()
    sessions.exclude(forgiven := desk.play(A), "other")
    desk.play(B)
    assert desk.make() == f"{B},0.20\n"
    assert "Nobody is owed" in desk.make() and desk.paid() == {}
    desk.mark("paid")
    assert "so it stays" in desk.mark("discard")
    sessions.withdraw(desk.play(C))
    sessions.include(forgiven)
    assert desk.make() == f"{A},0.20\n{C},0.20\n"
    assert desk.paid() == {B: "0.20"}
    sessions.exclude(forgiven, "other")
    assert "1 of them has been excluded since" in desk.page()
    desk.mark("discard")
    assert desk.make() == f"{C},0.20\n"


def test_flagged_people_wait_for_a_later_file_unless_asked_for():
    desk = Desk()
    desk.play(A)
    desk.play(B, away_ms=60_000)
    desk.client.post(f"{desk.base}bonuses/")
    assert desk.client.get(desk.latest()).text == f"{A},0.20\n"
    assert desk.make() == f"{B},0.20\n"


def test_a_file_holds_only_those_whom_the_page_counted():
    desk = Desk()
    desk.play(A)
    seen = re.search(r'name="seen" value="(\w+)"', desk.page())[1]
    desk.play(B)
    assert "has changed" in desk.make(seen=seen)


def test_bonuses_that_were_paid_earlier_can_be_noted_but_not_another_studys():
    desk = Desk()
    for platform_id in (A, B, C):
        desk.play(platform_id)

    def note(lines):
        return desk.client.post(f"{desk.base}payment/", {"lines": lines}, follow=True).text

    assert "Line 2 names nobody" in note(f"{A},0.20\n{D},0.20")
    assert "Line 1 pays 0.35, where that person earned 0.20" in note(f"{A},0.35")
    assert "Line 1 is not an id and an amount" in note("participant,amount")
    assert desk.paid() == {}
    note(f'"{A}";0,20\r\n;\r\n{B.upper()}\t0.2\n')
    assert "in a bonus file already" in note(f"{A},0.20\n{C},0.20")
    assert desk.paid() == {A: "0.20", B: "0.20"} and desk.make() == f"{C},0.20\n"
