# Usage: report.sh RELEASE MESSAGE TEST... Each test fails from that release of lib on.
from=$1 message=$2
shift 2
for name; do
  printf '<testcase classname="S" name="%s">' "$name"
  [ "${MATRIX_LIB%.0}" -lt "$from" ] || printf '<failure>%s</failure>' "$message"
  echo '</testcase>'
done
