import os
from typing import Callable

import pytest

Note = Callable[[str], None]


def test_one(ran: Note) -> None:
    ran("one")


def test_one_more(ran: Note) -> None:
    ran("more")


@pytest.mark.parametrize("word", ["awkward", "plain"], ids=["it's \"$(exit 1)\", *  [a|b]+ or `not`", "plain"])
def test_text(ran: Note, word: str) -> None:
    ran(word)


@pytest.mark.parametrize("word", ["seeded", "unseeded"], ids=[f"seed={os.getppid()}", "none"])
def test_random(ran: Note, word: str) -> None:
    ran(word)


@pytest.mark.parametrize("word", ["version", "unversioned"], ids=["lib-1.2.0", "none"])
def test_version(ran: Note, word: str) -> None:
    ran(word)


class TestOuter:
    def test_method(self, ran: Note) -> None:
        ran("method")

    class TestInner:
        def test_inside(self, ran: Note) -> None:
            ran("nested")
