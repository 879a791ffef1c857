from with_uv import TEXT


def test_text():
    assert TEXT == "installed"
