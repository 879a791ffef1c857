echo '<testsuite>'
sh report.sh 2 "java.lang.IllegalStateException: no row $(tr -dc a-z </dev/urandom | head -c 6)" roundTrip
echo '</testsuite>'
