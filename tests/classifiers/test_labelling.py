import pytest

from classifiers.labelling import Labeller, guessed_members, mapping_from_labels
from classifiers.mapping import ClassMapping, default_mapping
from laconic.core.errors import LaconicError
from laconic.files.datasets import Found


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


@pytest.mark.parametrize(
    ("photos", "names"),
    [
        ([Found("d/10/a.png"), Found("d/2/a.png")], ("2", "10")),
        ([Found("d/a.png", "7.0"), Found("d/b.png", "3"), Found("d/c.png", "NaN"), Found("d.png")], ("3", "7")),
        ([Found("Sports_car/a.png"), Found("sports car/b.png"), Found("van/c.png")], ("Sports car", "van")),
    ],
)
def test_labels_make_classes(photos, names):
    assert mapping_from_labels(photos).names == names


@pytest.mark.parametrize(
    ("labels", "sizes"),
    [
        (["Dog", "zebra"], [118, 1]),
        (["audi", "jaguar"], [0, 0]),
        (["dog", "pug"], [0, 0]),
        (["n02129604", "x"], [1, 0]),
    ],
)
def test_names_suggest_members_only_if_all_do(labels, sizes):
    mapping = mapping_from_labels([Found("a.png", label) for label in labels])
    guesses = guessed_members(mapping)
    assert [
        len(own or guesses.get(name, ())) for name, own in zip(mapping.names, mapping.members, strict=True)
    ] == sizes
    assert [bool(own) for own in mapping.members] == [label.startswith("n0") for label in labels]
