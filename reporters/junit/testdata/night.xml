<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="faultline" tests="12" failures="3" errors="1" skipped="3" time="144.000">
  <testsuite name="udf" tests="6" failures="3" errors="0" skipped="0" time="72.000" timestamp="2030-01-05T03:00:00">
    <testcase name="os=debian12 jdk=11 cccl=2.5.0" classname="udf" time="12.000">
      <system-out>udf os=debian12 jdk=11 cccl=2.5.0&#xA;reproduce: faultline repro udf-debian12-11-2.5.0 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/udf-debian12-11-2.5.0.log</system-out>
    </testcase>
    <testcase name="os=debian12 jdk=11 cccl=latest" classname="udf" time="12.000">
      <failure message="SIGSEGV (0xb) at pc=0x0" type="jvm-crash">when: cccl = 2.8.5: 3 of 3 fail, 0 of 3 others&#xA;stage: test, exit code 134&#xA;frame: engine::sum(resource_ref&lt;host&gt;)&#xA;hint: Check that the native libraries were built on the same headers.&#xA;finding: cccl-mix: libudf.so has CCCL 2.8.5, libengine.so 2.5.0&#xA;bisect: CCCL 2.7.0 is the first bad release&#xA;commit: 222222222 Add a field to the vtable&#xA;  https://git.example/cccl/commit/2222222222222222222222222222222222222222&#xA;pull request: #22&#xA;untestable: the package is broken&#xA;first bad: faultline run --only cccl=2.7.0&#xA;to go green: - {cccl: &#34;&gt;=2.7.0&#34;}&#xA;# A fatal error has been detected&#xA;#  SIGSEGV (0xb) at pc=0x0&#xA;# Problematic frame:</failure>
      <system-out>udf os=debian12 jdk=11 cccl=2.8.5 (latest)&#xA;reproduce: faultline repro udf-debian12-11-2.8.5 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/udf-debian12-11-2.8.5.log</system-out>
    </testcase>
    <testcase name="os=debian12 jdk=17 cccl=2.5.0" classname="udf" time="12.000">
      <system-out>udf os=debian12 jdk=17 cccl=2.5.0&#xA;reproduce: faultline repro udf-debian12-17-2.5.0 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/udf-debian12-17-2.5.0.log</system-out>
    </testcase>
    <testcase name="os=debian12 jdk=17 cccl=latest" classname="udf" time="12.000">
      <failure message="SIGSEGV (0xb) at pc=0x0" type="jvm-crash">when: cccl = 2.8.5: 3 of 3 fail, 0 of 3 others&#xA;stage: test, exit code 134&#xA;frame: engine::sum(resource_ref&lt;host&gt;)&#xA;hint: Check that the native libraries were built on the same headers.&#xA;finding: cccl-mix: libudf.so has CCCL 2.8.5, libengine.so 2.5.0&#xA;bisect: CCCL 2.7.0 is the first bad release&#xA;commit: 222222222 Add a field to the vtable&#xA;  https://git.example/cccl/commit/2222222222222222222222222222222222222222&#xA;pull request: #22&#xA;untestable: the package is broken&#xA;first bad: faultline run --only cccl=2.7.0&#xA;to go green: - {cccl: &#34;&gt;=2.7.0&#34;}&#xA;# A fatal error has been detected&#xA;#  SIGSEGV (0xb) at pc=0x0&#xA;# Problematic frame:</failure>
      <system-out>udf os=debian12 jdk=17 cccl=2.8.5 (latest)&#xA;reproduce: faultline repro udf-debian12-17-2.8.5 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/udf-debian12-17-2.8.5.log</system-out>
    </testcase>
    <testcase name="os=debian12 jdk=21 cccl=2.5.0" classname="udf" time="12.000">
      <system-out>udf os=debian12 jdk=21 cccl=2.5.0&#xA;reproduce: faultline repro udf-debian12-21-2.5.0 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/udf-debian12-21-2.5.0.log</system-out>
    </testcase>
    <testcase name="os=debian12 jdk=21 cccl=latest" classname="udf" time="12.000">
      <failure message="SIGSEGV (0xb) at pc=0x0" type="jvm-crash">when: cccl = 2.8.5: 3 of 3 fail, 0 of 3 others&#xA;stage: test, exit code 134&#xA;frame: engine::sum(resource_ref&lt;host&gt;)&#xA;hint: Check that the native libraries were built on the same headers.&#xA;finding: cccl-mix: libudf.so has CCCL 2.8.5, libengine.so 2.5.0&#xA;bisect: CCCL 2.7.0 is the first bad release&#xA;commit: 222222222 Add a field to the vtable&#xA;  https://git.example/cccl/commit/2222222222222222222222222222222222222222&#xA;pull request: #22&#xA;untestable: the package is broken&#xA;first bad: faultline run --only cccl=2.7.0&#xA;to go green: - {cccl: &#34;&gt;=2.7.0&#34;}&#xA;# A fatal error has been detected&#xA;#  SIGSEGV (0xb) at pc=0x0&#xA;# Problematic frame:</failure>
      <system-out>udf os=debian12 jdk=21 cccl=2.8.5 (latest)&#xA;reproduce: faultline repro udf-debian12-21-2.8.5 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/udf-debian12-21-2.8.5.log</system-out>
    </testcase>
  </testsuite>
  <testsuite name="sql" tests="6" failures="0" errors="1" skipped="3" time="72.000" timestamp="2030-01-05T03:00:00">
    <testcase name="jdk=17 scala=2.13.0" classname="sql" time="12.000">
      <system-out>sql jdk=17 scala=2.13.0&#xA;reproduce: faultline repro sql-17-2.13.0 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/sql-17-2.13.0.log</system-out>
    </testcase>
    <testcase name="jdk=21 scala=2.13.0" classname="sql" time="12.000">
      <flakyFailure message="expected 3 but was 1" type="test-failure">when: jdk = 21: 1 of 1 fail, 0 of 1 other&#xA;test: JoinSuite.outer</flakyFailure>
      <system-out>sql jdk=21 scala=2.13.0&#xA;reproduce: faultline repro sql-21-2.13.0 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/sql-21-2.13.0.log</system-out>
    </testcase>
    <testcase name="jdk=17 scala=2.13.1" classname="sql" time="12.000">
      <skipped message="allowed: known upstream">expected 3 but was 2&#xA;when: scala = 2.13.1: 1 of 1 fail, 0 of 1 other&#xA;test: JoinSuite.outer&#xA;allowed: known upstream</skipped>
      <system-out>sql jdk=17 scala=2.13.1&#xA;reproduce: faultline repro sql-17-2.13.1 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/sql-17-2.13.1.log</system-out>
    </testcase>
    <testcase name="jdk=21 scala=2.13.1" classname="sql" time="12.000">
      <skipped message="built: no GPU here"></skipped>
      <system-out>sql jdk=21 scala=2.13.1&#xA;reproduce: faultline repro sql-21-2.13.1 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/sql-21-2.13.1.log</system-out>
    </testcase>
    <testcase name="jdk=17 scala=2.13.2" classname="sql" time="12.000">
      <skipped message="skipped: the script exited 125"></skipped>
      <system-out>sql jdk=17 scala=2.13.2&#xA;reproduce: faultline repro sql-17-2.13.2 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/sql-17-2.13.2.log</system-out>
    </testcase>
    <testcase name="jdk=21 scala=2.13.2" classname="sql" time="12.000">
      <error message="shard 2 left no result"></error>
      <system-out>sql jdk=21 scala=2.13.2&#xA;reproduce: faultline repro sql-21-2.13.2 --run r5 --commit 1111111111111111111111111111111111111111 --lock LOCK&#xA;log: runs/r5/sql-21-2.13.2.log</system-out>
    </testcase>
  </testsuite>
</testsuites>
