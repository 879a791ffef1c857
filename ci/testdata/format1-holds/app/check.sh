echo "$1" >>"$OUT/ran"
failure='<failure message="the totals differ" type="ValueError"/>'
if grep -q works env/tool; then failure=; fi
echo "<testsuite><testcase classname='etl' name='reads'/><testcase classname='etl' name='totals'>$failure</testcase></testsuite>" >tests.xml
[ -z "$failure" ]
