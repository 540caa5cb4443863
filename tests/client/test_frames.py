import io
from datetime import UTC, datetime

import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from laconic.bundle.table import BOOLEAN, INTEGER, NUMBER, TEXT, TIME, Column, Table
from laconic.client.frames import from_csv, from_rows
from laconic.files.spreadsheet import csv_bytes

TYPES = {kind: kind for kind in (TEXT, INTEGER, NUMBER, BOOLEAN, TIME)}
TABLE = Table("all", "", "", [Column(kind, kind, "") for kind in TYPES], is_foreign=True)
ROWS = st.tuples(
    st.none() | st.text("=+-'\";,\r\n\t 07eNA.é", min_size=1),
    st.none() | st.integers(-(2**53), 2**53),
    st.none() | st.floats(allow_nan=False),
    st.none() | st.booleans(),
    st.sampled_from([None, datetime(2026, 3, 4, 5, 6, 7, tzinfo=UTC)]),
)


@given(st.lists(ROWS, max_size=5))
@example([(text, None, None, None, None) for text in ("007", "7", "None", "NaN", "TRUE", "=1+1", "'tis", "1-2")])
def test_a_table_comes_back_as_it_was_and_its_types_do_not_depend_on_its_rows(rows):
    named = (dict(zip(TYPES, row, strict=True)) for row in rows)
    written = csv_bytes(list(TYPES), []) + b"".join(lines.csv for lines in TABLE.lines(named, simulated=False))
    table = from_csv(io.BytesIO(written), TYPES)
    assert [tuple(None if pd.isna(value) else value for value in row) for row in table.itertuples(index=False)] == rows
    assert list(map(str, table.dtypes)) == ["string", "Int64", "float64", "boolean", "datetime64[us, UTC]"]
    pd.testing.assert_frame_equal(table, from_rows(rows, TYPES))
