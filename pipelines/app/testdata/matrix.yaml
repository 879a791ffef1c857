version: 1
axes:
  lib:
    values: [1.0, 4.0]
    releases: {list: [1.0, 2.0, 3.0, 4.0]}
examples:
  app:
    test: test "$MATRIX_LIB_MAJOR" -lt 3
