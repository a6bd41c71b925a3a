import csv
import io

from hypothesis import given
from hypothesis import strategies as st

from gistrank.text.spreadsheet import unguard, write_rows


@given(st.text("=+-@'\t\r\n ;,\"a＝", max_size=6))
def test_no_cell_starts_a_formula_and_every_text_comes_back(text):
    stream = io.StringIO(newline="")
    write_rows(stream, [[text, -1.5]])
    [[cell, number]] = csv.reader(io.StringIO(stream.getvalue(), newline=""))
    assert not cell.lstrip(" \n").startswith(("=", "+", "-", "@", "＝"))
    assert (unguard(cell), number) == (text, "-1.5")
