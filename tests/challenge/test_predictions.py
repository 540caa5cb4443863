import io

import pytest

from laconic.analysis.terms import NO_ANSWER
from laconic.challenge.predictions import Unscorable, read_predictions
from laconic.core.errors import LaconicError

IDS = ["v1_bcdf_1", "v1_bcdf_2", "v1_bcdf_3"]
CLASSES = ["lion", "polar bear", "7"]
CLEAN = "id,label\nv1_bcdf_1,lion\nv1_bcdf_2,polar bear\nv1_bcdf_3,7\n"


def read(text, ids=IDS, classes=CLASSES):
    return read_predictions(io.BytesIO(text.encode()), ids, classes)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.upper(),
        "My best run,\n,\n" + CLEAN + ",\n,\n",
        CLEAN.replace("polar bear", " Polar_Bear ").replace(",7", ",7.0"),
        ",Prediction,File\n0,7,images/v1_bcdf_3.png\n1,lion,images\\v1_bcdf_1.PNG\n2,polar bear,v1_bcdf_2.png\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text):
    assert read(text) == dict(zip(IDS, CLASSES, strict=True))


def test_every_kind_of_fault_is_named_at_once():
    text = "id,label\nv1_bcdf_1,lyon\nv1_bcdf_2,\nv1_bcdf_1,lion\nv9_zzzz_1,lion\n"
    with pytest.raises(Unscorable) as raised:
        read(text)
    assert raised.value.problems == [
        "Images with no row (1): v1_bcdf_3.",
        "Repeated images (1): v1_bcdf_1 (lines 2 and 4).",
        "Unknown images (1): “v9_zzzz_1” (line 5).",
        f"Rows with no class (1): v1_bcdf_2 (line 3). To pass on an image, write {NO_ANSWER}.",
        "Unknown classes (1): “lyon” (line 2). The classes are: lion, polar bear, 7.",
    ]


def test_a_long_list_of_faults_is_cut_short():
    with pytest.raises(Unscorable, match=r"no row \(500\): 0, 1, .* 9 and 490 more"):
        read("id,label\n", ids=[str(number) for number in range(500)])


def test_a_file_for_another_version_is_told_so():
    with pytest.raises(Unscorable, match="another version"):
        read(CLEAN.replace("v1_bcdf", "v2_ghjk"))


def test_two_columns_that_disagree_are_not_chosen_between():
    with pytest.raises(LaconicError, match="“label” and “prediction” differ on line 2"):
        read("id,label,prediction\nv1_bcdf_1,lion,7\nv1_bcdf_2,7,7\nv1_bcdf_3,7,7\n")


def test_a_class_that_was_escaped_for_spreadsheets_is_known():
    assert read("id,label\na,'=\nb,+\n", ["a", "b"], ["=", "+"]) == {"a": "=", "b": "+"}
