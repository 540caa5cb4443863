import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.mapping import DATA, ClassMapping, default_mapping, imagenet_classes
from classifiers.mapping_table import plain, read_mapping, read_members, wnids_named, write_mapping
from laconic.core.errors import LaconicError

BIG_CATS = ClassMapping(("big cat", "fish"), (("n02129604", "n02129165"), ("n01443537",)))


def read(text):
    return read_mapping(io.BytesIO(text.encode()))


def test_reads_the_default_table():
    assert read_mapping(DATA / "classes.tsv") == default_mapping()


@pytest.mark.parametrize(
    "text",
    [
        "class,wnid\nbig cat,n02129604\nBig Cat,N02129165\nfish,n01443537",
        "\ufeffMy classes\r\n\r\nLabel;Members\r\nbig cat;n02129604, n02129165\r\n;\r\nfish; n01443537",
        "class\twnids\nbig cat\t['n02129604', 'n02129165']\nfish\tn01443537",
        "class,members\nbig cat,n02129604 n02129165\nfish,Goldfish",
        'class,imagenet_name\nbig cat,"tiger, Panthera tigris; lion"\nfish,"goldfish, Carassius auratus"',
        'class,members\nbig cat,"tiger, lion"\nfish,goldfish',
        "class,ImageNet index\nbig cat,292 291\nfish,1.0",
        "class,index\nbig cat,292\nbig cat,291\nfish,1",
        "index,class,wnid,name\n0,big cat,n02129604,stripy\n1,big cat,,lion\n2,fish,n01443537,",
    ],
)
def test_every_shape_gives_the_same_mapping(text):
    assert read(text) == BIG_CATS


def test_classes_need_no_members():
    assert read("class\n0\n1\n") == ClassMapping(("0", "1"), ((), ()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class,members\nbird,crane", "line 2: “crane” names both n02012849 and n03126707"),
        ("class,members\ncat,tige", "line 2: “tige” is neither"),
        ("class,members\ncat,292", "line 2: “292” is a bare number"),
        ("class,imagenet_index\ncat,1000", "line 2: “1000” is not an ImageNet index"),
        ("class;imagenet_index\ncat;292,0", "line 2: “292,0” may be one index or two"),
        ("class,wnid\ncat,n00000001", "line 2: n00000001 is not one of"),
        ("class,wnid,imagenet_index\ncat,n02129604,76", "line 2: .* different ImageNet classes"),
        ("class,members\ncat,tiger\ndog,tiger", "line 3: n02129604 .tiger. is claimed by “dog”, and on line 2"),
        ("class,members\ncat,tiger\n,lion", "line 3: the class is empty"),
        ("class,ids\ncat,76\ndog,3", "the column “ids” is unknown"),
        ("class,members\ncat,tiger", "from 2 to 100 classes, not 1"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(text, message):
    with pytest.raises(LaconicError, match=message):
        read(text)


@given(
    st.lists(st.text("ab=+-@'\",;é", min_size=1, max_size=5), min_size=2, max_size=6, unique_by=plain),
    st.lists(st.sampled_from([entry.wnid for entry in imagenet_classes()]), unique=True, max_size=12),
)
def test_what_is_written_reads_back_and_holds_no_formula(names, wnids):
    mapping = ClassMapping(tuple(names), tuple(tuple(wnids[i :: len(names)]) for i in range(len(names))))
    text = write_mapping(mapping)
    assert read(text) == mapping
    assert not any(line.lstrip('"').startswith(tuple("=+-@")) for line in text.splitlines())


@given(
    members=st.lists(st.sampled_from(imagenet_classes()), unique=True, min_size=2, max_size=8),
    column=st.sampled_from(["wnid", "WNIDs ", "ImageNet Index", "imagenet_name"]),
    as_lists=st.booleans(),
    separator=st.sampled_from(",;\t"),
    above=st.sampled_from(["", "\ufeff", "Our classes\r\n\r\n"]),
)
def test_any_members_read_the_same_by_wnid_index_or_name(members, column, as_lists, separator, above):
    def written(entry):
        if "Index" in column:
            return str(entry.index)
        return entry.name if "name" in column and len(wnids_named(entry.name)) == 1 else entry.wnid

    classes = {"odd": members[::2], "even": members[1::2]}
    writer = csv.writer(out := io.StringIO(), delimiter=separator)
    writer.writerow(["Class", column])
    for name, entries in classes.items():
        cells = list(map(written, entries))
        writer.writerows([name, cell] for cell in (["; ".join(cells)] if as_lists else cells))
    expected = tuple(tuple(entry.wnid for entry in entries) for entries in classes.values())
    assert read(above + out.getvalue()) == ClassMapping(("odd", "even"), expected)


def test_every_imagenet_name_reads_as_itself_or_is_called_ambiguous():
    ambiguous = set()
    for entry in imagenet_classes():
        try:
            assert read_members(entry.name) == [entry.wnid]
        except LaconicError:
            ambiguous.add(entry.name)
    assert ambiguous == {"cardigan", "crane", "maillot"}
