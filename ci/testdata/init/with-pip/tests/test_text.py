from with_pip import TEXT


def test_text():
    assert TEXT == "installed"
