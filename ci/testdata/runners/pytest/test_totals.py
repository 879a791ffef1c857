import os

import pytest

LIB = os.environ["MATRIX_LIB"]


def test_count():
    assert len([1, 2]) == 2


def test_join():
    assert (2 if LIB < "1.1" else 1) == 2


@pytest.mark.parametrize("size", [1, 2, 3])
def test_sum(size):
    if "1.3" <= LIB < "1.5":
        raise KeyError("total_column")
