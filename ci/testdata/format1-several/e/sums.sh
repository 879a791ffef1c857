echo '<testsuite>'
sh report.sh 2 'java.lang.AssertionError: expected 1 but was 2' avg max sum
sh report.sh 4 'java.lang.AssertionError: expected 1 but was 2' zip
echo '</testsuite>'
