import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laconic.core.errors import LaconicError
from laconic.files import tables
from laconic.files.tables import read_table

COLUMNS = [("file", "image_id"), "label"]


def read(text, required=COLUMNS, **options):
    return read_table(io.BytesIO(text.encode()), required, **options)


cells = st.text(st.sampled_from('ab é虎,;|\t"\n1.'), min_size=1, max_size=8).map(lambda text: f"x{text}x")


@given(
    rows=st.lists(st.tuples(cells, cells), max_size=6),
    separator=st.sampled_from(tables.SEPARATORS),
    newline=st.sampled_from(["\n", "\r\n"]),
    bom=st.sampled_from(["", "\ufeff"]),
    title=st.sampled_from([[], [["Labels, second try"], []], [['The "label', ""]]]),
    header=st.sampled_from([["file", "label"], [" FILE", "Label "], ["Image ID", "LABEL"]]),
    gap=st.sampled_from([[], [[]], [["", " "]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_every_way_of_saving_gives_the_same_rows(rows, separator, newline, bom, title, header, gap, quoting):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator=newline, quoting=quoting)
    writer.writerows([*title, header, *gap])
    for row in rows:
        writer.writerows([row, *gap])
    assert [(row["file"], row["label"]) for row in read(bom + out.getvalue())] == rows


@given(st.one_of(st.binary(max_size=60), st.text('",\r\n\0a;', max_size=30).map(str.encode)))
def test_any_bytes_give_rows_or_a_message(data):
    try:
        rows = read_table(io.BytesIO(b"file,label\n" + data), COLUMNS)
    except LaconicError as error:
        assert "line" in str(error)
    else:
        assert all(set(row) == {"file", "label"} for row in rows)


def test_rows_know_their_line():
    rows = read('Title\n\nfile,label\n"two\nlines",cat\n\nb,dog')
    assert [row.line for row in rows] == [4, 7]


def test_other_columns_are_kept_and_short_rows_padded():
    (row,) = read("File;Label;License;Notes\na;cat;CC0\n", optional=[("licence", "license"), "credit"])
    assert (row["licence"], row["notes"], row.get("credit")) == ("CC0", "", None)


def test_a_repeated_header_is_no_row():
    assert len(read("file,label\na,cat\nfile,label\nb,dog\n")) == 2


def test_one_column_may_hold_commas():
    assert read("label\ntiger, Panthera tigris\n", ["label"])[0]["label"] == "tiger, Panthera tigris"


def test_reads_a_path(tmp_path):
    (path := tmp_path / "labels.tsv").write_bytes(b"file\tlabel\ra\tcat\r")
    assert read_table(path, COLUMNS) == [{"file": "a", "label": "cat"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no header"),
        ("a,cat\n", "needs a column named 'file' or 'image_id' and a column named 'label'"),
        ("Title\nfile,kind\n", "line 2 needs a column named 'label'"),
        ("file,label,Label\n", "line 1 has two columns named 'Label'"),
        ("file,label\na,cat\nb,tiger, Bengal\n", "line 3 has more cells"),
        ('file,label\na,"cat\nb,dog\n', "line 2 opens a quotation mark"),
    ],
)
def test_a_message_names_the_line_and_the_cause(text, message):
    with pytest.raises(LaconicError, match=message):
        read(text)


def test_other_encodings_are_refused():
    with pytest.raises(LaconicError, match="line 2 is not UTF-8"):
        read_table(io.BytesIO("file,label\né,cat".encode("cp1252")), COLUMNS)


@pytest.mark.parametrize(("limit", "message"), [("MAX_BYTES", "larger than"), ("MAX_ROWS", "more than 20 rows")])
def test_limits(monkeypatch, limit, message):
    monkeypatch.setattr(tables, limit, 20)
    with pytest.raises(LaconicError, match=message):
        read("file,label\n" + "a,cat\n" * 21)
