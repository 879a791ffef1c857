import os
import subprocess


def test_java_is_that_of_the_axis():
    assert f"javac {os.environ['MATRIX_JDK']}." in subprocess.check_output(["javac", "--version"], text=True)
