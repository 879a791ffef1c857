from typing import Callable


def test_other(ran: Callable[[str], None]) -> None:
    ran("other")
