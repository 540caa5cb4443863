import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from classifiers.mapping_table import read_class_table
from experiments.domain.curation.class_tables import edit_from
from experiments.domain.curation.classes import Entry
from experiments.models import ClassSet
from laconic.core.errors import LaconicError
from tests.factories import make_class_set, make_user

GOLDFISH, TIGER_SHARK = "n01443537", "n01491361"
SEA = [Entry("fish", "not sharks", [GOLDFISH]), Entry("shark", "", [TIGER_SHARK]), Entry("crab", "or lobster")]


def imported(text, present):
    return edit_from(read_class_table(io.BytesIO(text.encode())), present)


@pytest.mark.parametrize(
    ("table", "hints"),
    [
        (f"class,members\nfish,{GOLDFISH} {TIGER_SHARK}\ncrab,", ["", "or lobster"]),
        (f"class,members,hint\nfish,{GOLDFISH},not sharks\nfish,{TIGER_SHARK},\ncrab,,", ["", ""]),
        (f"class,members,Hints\nfish,{GOLDFISH},\nfish,{TIGER_SHARK},sharks too\ncrab,,red", ["sharks too", "red"]),
        ("class\nfish\nshark\ncrab", ["not sharks", "", "or lobster"]),
    ],
)
def test_hints_come_from_their_column_or_stay_unless_a_merge_makes_them_false(table, hints):
    assert [entry.hint for entry in imported(table, SEA)] == hints


def test_two_hints_for_one_class_are_refused():
    with pytest.raises(LaconicError, match="line 3: “fish” has two hints"):
        imported("class,hint\nfish,a\nfish,b\ncrab,", SEA)


@pytest.mark.parametrize(
    ("names", "taken"),
    [
        ("a B2 c d", "a b c d"),
        ("a c d z", "a c d b"),  # renamed, then sorted
        ("A2 b C2 D2", "a b c d"),
        ("a x y c d", "a - - c d"),  # either could be b
        ("a c d", "a c d"),
        ("w x y z", "- - - -"),
    ],
)
def test_a_class_without_members_is_renamed_where_the_table_leaves_no_doubt(names, taken):
    entries = imported("\n".join(["class", *names.split()]), [Entry(name) for name in "abcd"])
    assert " ".join("".join(entry.was) or "-" for entry in entries) == taken


@pytest.mark.django_db
def test_a_download_carries_the_hints_to_a_new_set(client):
    client.force_login(make_user())
    (class_set := make_class_set()).classes.filter(name="wolf").update(hint="=not dogs")
    table = SimpleUploadedFile("t.tsv", client.get(f"/classes/{class_set.pk}/classes.tsv").content)
    client.post("/classes/new/", {"name": "Again", "table": table})
    assert list(ClassSet.objects.get(name="Again").classes.values_list("hint", flat=True)) == ["", "", "=not dogs"]
