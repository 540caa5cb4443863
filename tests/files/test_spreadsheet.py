import csv
import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from laconic.files.spreadsheet import csv_bytes, escaped, guarded, unescaped, unguarded

texts = st.text("=+-@';\"\r\n\t ,/#01eaN", max_size=8) | st.text()


@settings(max_examples=500)
@given(texts)
def test_escaping_can_be_undone(text):
    assert unescaped(escaped(text)) == unguarded(guarded(text)) == text


@settings(max_examples=500)
@given(texts)
def test_no_formula_starts_even_where_a_file_is_split_at_semicolons(text):
    for piece in re.split(r"[;\r\n]", guarded(text)):
        assert not piece.lstrip('" \t').startswith(tuple("=+-@"))


@pytest.mark.parametrize(
    "text", ["007", "3-4", "1/2", "1.50", "1e5", "5 pm", "Mar 3", "3 September", "50%", "1" * 16, "None", "#REF!"]
)
def test_text_that_a_reader_would_change_is_guarded(text):
    assert guarded(text) == f"'{text}"


@pytest.mark.parametrize(
    "text", ["", "tiger", "25", "0", "0.5", "none", "na", "May", "3 cats", "it's", "a; b", "sept" * 40 + "1x"]
)
def test_other_text_is_left_alone(text):
    assert guarded(text) == text


def test_numbers_stay_numbers():
    content = csv_bytes(["=name"] * 6, [[-0.3, "-0.3", True, None, float("nan"), 'a,"b"\n']])
    assert content.startswith(b"\xef\xbb\xbf")
    rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    assert list(rows) == [["'=name"] * 6, ["-0.3", "'-0.3", "TRUE", "", "", 'a,"b"\n']]
