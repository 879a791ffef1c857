import unittest

import six


class Text(unittest.TestCase):
    def test_text(self):
        self.assertEqual(six.ensure_str(b"a"), "a")
