import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laconic.core.errors import LaconicError
from tests.photo_files import find


def applied(data, names):
    listing = find({f"photos/{name}": b"x" for name in names} | {"photos/labels.csv": data})
    return listing.photos, listing.skipped


text = st.text('ab é虎,;"', max_size=6).map(lambda middle: f"x{middle}x")


@given(
    rows=st.lists(st.tuples(text, text), min_size=1, max_size=5),
    order=st.permutations(range(4)),
    header=st.sampled_from([["file", "label", "author", "notes"], [" File Name", "CLASS ", "Credit", ""]]),
    written=st.sampled_from(["{:03}.jpg", " {:03}.JPG ", "{:03}", "{}", "{}.0", "C:\\me\\photos\\{:03}.jpg"]),
    separator=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n"]),
    above=st.sampled_from(["", "\ufeff", "sep=;\n", "\ufeffMy labels, May\r\n\r\n", "```csv\n"]),
    below=st.sampled_from(["", "\n\n", "```\n"]),
)
def test_every_way_of_saving_gives_the_same_labels(rows, order, header, written, separator, newline, above, below):
    table = [header] + [[written.format(number), *row, ""] for number, row in enumerate(rows)]
    writer = csv.writer(out := io.StringIO(), delimiter=separator, lineterminator=newline)
    writer.writerows([cells[place] for place in order] for cells in table)
    photos, skipped = applied(f"{above}{out.getvalue()}{below}".encode(), [f"{n:03}.jpg" for n in range(len(rows))])
    assert ([(photo.label, photo.author) for photo in photos], skipped) == (rows, [])


@given(st.text('a.jpg/\\,"\n0', max_size=30))
def test_any_rows_label_a_photo_or_get_a_message(rows):
    try:
        (photo,), skipped = applied(f"file,label\n{rows}".encode(), ["a.jpg"])
    except LaconicError as error:
        assert "labels.csv: line" in str(error)
    else:
        assert all(each.name and each.reason for each in skipped)
        assert not photo.label or "a" in rows


@pytest.mark.parametrize(
    "table",
    [
        "id,name,label\n2,1.jpg,cat\n1,2.jpg,dog",
        "id,name,class\n1,Tom,cat\n2,Rex,dog",
        "file,label,class_name\n1,0,cat\n2,1,dog",
    ],
)
def test_the_column_that_names_the_files_and_the_classes_is_found(table):
    assert [photo.label for photo in applied(table.encode(), ["1.jpg", "2.jpg"])[0]] == ["cat", "dog"]


def test_a_number_that_fits_two_files_labels_neither():
    photos, (skipped,) = applied(b"id,label\n7,cat", ["07.jpg", "007.jpg"])
    assert "fits both" in skipped.reason
    assert not any(photo.label for photo in photos)
