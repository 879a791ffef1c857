import os
from typing import Callable

import pytest


@pytest.fixture
def ran() -> Callable[[str], None]:
    def note(word: str) -> None:
        with open(os.environ["RAN"], "a", encoding="utf-8") as words:
            words.write(word + "\n")
        assert not os.path.exists(os.environ["BROKEN"])

    return note
