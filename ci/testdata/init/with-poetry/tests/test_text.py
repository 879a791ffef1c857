from with_poetry import TEXT


def test_text():
    assert TEXT == "installed"
