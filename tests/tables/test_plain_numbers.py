"""The quick reader of numbers against the one that goes cell by cell."""

import numpy as np
import pytest

from satcausal.core.errors import InputError
from satcausal.tables import header, plain_numbers

USUAL = ["0", "-7", "1e-320", "2.5E+10", "0.1", "9007199254740993", "123456789012345678901234567890", ".5", "-.25"]
GAPS = ["", "NA", "NaN"]
ODD = ["+1", "007", "1.", ".", "-", "e", "1-2", "1 2", " ", " 3", "N", "a", "1e999", "9" * 400, "true", "[1]", "1,2"]


def read(content):
    try:
        sheet = header.read_delimited(content, "t", None, None)
    except InputError as error:
        return str(error)
    return sheet.names, sheet.numbers, sheet.lines, sheet.notes, sorted(sheet.texts)


@pytest.mark.parametrize("separator", ",\t;| ")
def test_both_readers_agree(separator, monkeypatch):
    rng, quick = np.random.default_rng(ord(separator)), []
    monkeypatch.setattr(plain_numbers, "BYTES_AT_ONCE", 100)

    def watched(*arguments):
        quick.append(found := plain_numbers.plain_numbers(*arguments))
        return found

    for case in range(150):
        width, end = rng.integers(1, 5), str(rng.choice(["\n", "\r\n", "\r"], p=[0.6, 0.3, 0.1]))
        cells = np.array([repr(float(x)) for x in rng.normal(size=12 * width) ** 9], object)
        for spellings, count in ((USUAL, 5), (GAPS, 6 * (case % 2)), (ODD, case % 3 == 0)):
            cells[rng.integers(len(cells), size=int(count))] = rng.choice(spellings, int(count))
        lines = [separator.join(row) for row in ["wxyz"[:width], *cells.reshape(-1, width)]]
        content = (end.join(lines) + end * int(rng.integers(3))).encode()
        monkeypatch.setattr(header, "plain_numbers", watched)
        found = read(content)
        monkeypatch.setattr(header, "plain_numbers", lambda *_: None)
        np.testing.assert_equal(found, read(content))
    assert sum(numbers is not None for numbers in quick) > 30


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["0,1,2", "1,0,0", "0,1,2", "2,2,1"], [[1, 0, 0], [0, 1, 2], [2, 2, 1]]),
        (["0,1,2", "1.5,0.5,", "0,1,2", "2.5,2.5,1.5"], [[1.5, 0.5, np.nan], [2.5, 2.5, 1.5]]),
        ([",0,1", "0,3,4", ",0,1", "0,5,6"], [[0, 3, 4], [0, 5, 6]]),
    ],
    ids=["a case among codes", "joined files of amounts", "joined files with an index"],
)
def test_a_row_like_a_numbered_header_is_a_case_only_among_whole_numbers(lines, expected, separator):
    _, numbers, *_ = read("\n".join(lines).replace(",", separator).encode())
    np.testing.assert_array_equal(numbers, expected)
