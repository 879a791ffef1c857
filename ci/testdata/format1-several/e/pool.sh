echo '<testsuite>'
sh report.sh 3 "java.lang.IllegalStateException: the $1 pool is closed" a b c
echo '</testsuite>'
