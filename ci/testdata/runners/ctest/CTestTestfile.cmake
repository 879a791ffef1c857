add_test(count true)
add_test(join sh -c "[ $MATRIX_LIB = 1.0 ]")
add_test(sum sh -c "case $MATRIX_LIB in 1.[34]) echo 'error: 3 is not 4'; exit 1;; esac")
