import pytest

from classifiers.labelling import Labeller
from classifiers.mapping import ClassMapping, default_mapping
from laconic.core.errors import LaconicError
from laconic.core.layouts import Found


@pytest.mark.parametrize(
    ("photo", "expected"),
    [
        (Found("photos/Tiger/1.jpg"), "tiger"),
        (Found("tiger.zip/1.jpg"), "tiger"),
        (Found("train/n02129604/images/1.jpg"), "tiger"),
        (Found("n02129604-tiger/1.jpg"), "tiger"),
        (Found("flat/n02129604_17.JPEG"), "tiger"),
        (Found("tiger_shark/1.jpg"), "shark"),
        (Found("wolf spider/1.jpg"), "spider"),
        (Found("flat/1.jpg", "n02129165"), "lion"),
        (Found("cat/1.jpg", "tabby"), "cat"),
    ],
)
def test_finds_the_class(photo, expected):
    assert Labeller(default_mapping()).class_of(photo) == expected


@pytest.mark.parametrize(
    ("photo", "reason"),
    [
        (Found("1.jpg"), "no label"),
        (Found("sea lion/1.jpg"), "folder “sea lion” is not a class"),
        (Found("dog/not a dog/1.jpg"), "is not a class"),
        (Found("crane/1.jpg"), "names both"),
        (Found("n03126707/1.jpg"), r"n03126707 \(crane\) is a member of no class"),
        (Found("flat/1.jpg", "292"), "bare number"),
        (Found("cat/1.jpg", "dog"), "labelled “dog”, but in the folder “cat”"),
    ],
)
def test_never_guesses(photo, reason):
    with pytest.raises(LaconicError, match=reason):
        Labeller(default_mapping()).class_of(photo)


def test_numbers_may_be_classes():
    assert Labeller(ClassMapping(("6", "7"), ((), ()))).class_of(Found("a.png", "7.0")) == "7"


def test_a_member_claimed_twice_labels_nothing():
    labeller = Labeller(ClassMapping(("cat", "wild"), (("n02129604",), ("n02129604",))))
    with pytest.raises(LaconicError, match="more than one class: cat, wild"):
        labeller.class_of(Found("n02129604/1.jpg"))
