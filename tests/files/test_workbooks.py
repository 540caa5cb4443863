import io
from pathlib import Path

import openpyxl
import pytest

from classifiers.mapping_table import read_mapping
from laconic.challenge.predictions import read_predictions
from laconic.core.errors import LaconicError
from laconic.files import tables
from laconic.files.tables import read_table
from tests.photo_files import find, zipped

SAVED = Path(__file__).parents[1] / "fixtures/libreoffice"


def test_labels_as_libreoffice_saved_them_with_a_title_a_date_and_a_formula():
    first, second = find({"007.jpg": b"x", "b.jpg": b"x", "t.xlsx": (SAVED / "labels.xlsx").read_bytes()}).photos
    assert (first.label, first.item, first.attributes, first.focus[:2]) == (
        "Käfer",
        "1",
        {"taken": "2024-05-01"},
        (8, 5),
    )
    assert second.label == "Vögel"


@pytest.mark.parametrize("data", [(SAVED / "classes.xlsx").read_bytes(), b"big cat,n02129604\nfish,n01443537"], ids=len)
def test_classes_from_a_workbook_or_without_a_header(data):
    mapping = read_mapping(io.BytesIO(data))
    assert (mapping.names, mapping.members) == (("big cat", "fish"), (("n02129604",), ("n01443537",)))


@pytest.mark.parametrize("data", [(SAVED / "predictions.xlsx").read_bytes(), b"7;AB12.png\ndog;cd34"], ids=len)
def test_predictions_from_a_workbook_or_without_a_header(data):
    assert read_predictions(io.BytesIO(data), ["ab12", "cd34"], ["7", "dog"]) == {"ab12": "7", "cd34": "dog"}


def test_two_sheets_that_fit_are_refused_and_a_far_cell_costs_nothing():
    book = openpyxl.Workbook()
    book.active.append(["id"])
    book.active["A5000"] = "far"
    book.save(one := io.BytesIO())
    assert [(row.line, row["id"]) for row in read_table(io.BytesIO(one.getvalue()), ["id"])] == [(5000, "far")]
    book.create_sheet("Old").append(["id"])
    book.save(two := io.BytesIO())
    with pytest.raises(LaconicError, match="'Sheet' and 'Old' each hold"):
        read_table(io.BytesIO(two.getvalue()), ["id"])


def test_a_damaged_or_swollen_workbook_is_refused(monkeypatch):
    with pytest.raises(LaconicError, match="damaged"):
        read_table(io.BytesIO((SAVED / "labels.xlsx").read_bytes()[:2000]), ["id"])
    monkeypatch.setattr(tables, "MAX_BYTES", 2**20)
    with pytest.raises(LaconicError, match="unpacks to more than 1 MB"):
        read_table(io.BytesIO(zipped({"xl/sharedStrings.xml": bytes(2**21)})), ["id"])
