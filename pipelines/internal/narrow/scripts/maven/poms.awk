# Reads POMs, and prints a word for each thing in them that bears on how tests can be left out.

BEGIN { RS = "<" }

/^!--/ { in_comment = 1 }
in_comment { if (/-->/) in_comment = 0; next }

/^(wildcardSuites|membersOnlySuites|suites|tests)>[ \t\r\n]*[^ \t\r\n]/ { print "chooses-suites" }

/^plugin>/ { in_plugin = 1; plugin = "" }
in_plugin { plugin = plugin "<" $0 }
/^\/plugin>/ { in_plugin = 0 }
/^\/plugin>/ && plugin ~ /maven-(surefire|failsafe)-plugin/ {
  if (plugin ~ /<execution>|maven-failsafe-plugin/) print "executions"
  if (plugin ~ /<(in|ex)cludes/) print "selects"
  if (plugin ~ /<suiteXmlFile/) print "suite-file"
  if (plugin ~ /<failIfNoTests>true/) print "needs-tests"
  if (plugin ~ /<failIfNoSpecifiedTests>true/) print "needs-named-tests"
}
