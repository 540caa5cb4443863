import json

import pandas as pd
import pytest

from laconic.analysis import figures
from laconic.analysis.gap.answer import in_words
from laconic.analysis.gap.tables import tables
from laconic.core.descendants import DESCENDANTS

NAMES = {"People": "People", "net": "Net"}


def answers(rows):
    """From (photo, descendant, observer, right). Each of people's answers is another person's."""
    table = pd.DataFrame(rows, columns=["photo", "descendant", "observer", "right"])
    table["person"] = table.index.to_series().where(table["observer"] == "People")
    table = table.assign(reduction="crop", origin="people", title="People’s minimal images", label="lion")
    return table.astype(dict.fromkeys(["observer", "origin", "reduction"], "category"))


def stored(table):
    return json.loads(table.to_json(orient="records"))


def test_every_image_counts_once_and_so_does_each_of_its_descendants():
    rows = [(1, "", "People", True)] * 9 + [(2, "", "People", False), (2, "", "People", True)]
    rows += [(1, "top-left", "People", True)] * 7 + [(1, name, "People", False) for name in DESCENDANTS[1:]]
    rows += [(2, name, "People", False) for name in DESCENDANTS]
    found = tables(answers(rows))
    [row] = stored(found["gap"])
    assert (row["image_share"], row["descendants_share"], row["gap"]) == pytest.approx((0.75, 0.1, 0.65))
    assert found["gap-by-image"]["gap"].tolist() == pytest.approx([0.8, 0.5])
    assert in_words([row], NAMES) == [
        "People recognise 75% of these images and 10% of their descendants: a gap of 65 points.",
        "An interval needs 5 photos, and for people 5 of them too.",
    ]


def test_photos_that_are_only_easy_or_hard_make_no_gap_while_a_study_is_half_done():
    rows = [(photo, "", "People", True) for photo in range(10)]
    rows += [(photo, "top-left", "People", False) for photo in range(10, 20)]
    assert tables(answers(rows)) == {}
    [row] = stored(tables(answers([*rows, (0, "top-left", "People", True)]))["gap"])
    assert (row["images"], row["gap"]) == (1, 0)


def study(people, net):
    """Each observer recognises a picture, or not, by a rule of (photo, descendant)."""
    pictures = [(photo, name) for photo in range(40) for name in ("", *DESCENDANTS)]
    rules = {"People": people, "net": net}
    return tables(answers([(*each, name, rule(*each)) for name, rule in rules.items() for each in pictures]))


def fragile(photo, name):
    return not name or photo % 4 == 0


def sturdy(photo, name):
    return photo % 2 == 0 and (photo, name) != (0, "top-left")


def test_a_machines_gap_is_said_beside_peoples():
    rows = stored(study(fragile, sturdy)["gap"])
    assert [row["gap"] for row in rows] == pytest.approx([0.75, 0.005])
    assert rows[1]["people_less_own"] == pytest.approx(0.745)
    assert 0.5 < rows[0]["gap_low"] < 0.75 < rows[0]["gap_high"] < 0.9
    first, second = in_words(rows, NAMES)
    assert first.startswith(
        "People recognise 100% of these images and 25% of their descendants: a gap of 75 points (95%"
    )
    assert second.startswith("Net recognises 50%") and "smaller than people’s by 74" in second
    swapped = " ".join(in_words(stored(study(sturdy, fragile)["gap"]), NAMES))
    assert "can’t tell that from no gap" in swapped and "larger than people’s by 74" in swapped
    assert b"100% \xe2\x86\x92 25%" in figures.draw("gap", rows, NAMES, ["svg"])["svg"]


def test_the_same_answers_give_no_claim_of_a_difference():
    words = " ".join(in_words(stored(study(fragile, fragile)["gap"]), NAMES))
    assert "smaller" not in words and "larger" not in words
