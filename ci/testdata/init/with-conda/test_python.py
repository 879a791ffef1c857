import os
import platform

import six


def test_python_is_that_of_the_axis():
    assert platform.python_version().startswith(os.environ["MATRIX_PYTHON"] + ".")
    assert six.__file__.startswith(os.environ["FAULTLINE_PRIVATE"])
