# The matrix that Faultline runs on itself. Each example is a real program: see fixtures/README.md.
version: 1
channels: [conda-forge]

axes:
  os:
    - {name: debian12, image: "debian:12"}
    - {name: debian13, image: "debian:13"}
    - {name: ubuntu24.04, image: "ubuntu:24.04"}
    - {name: rocky9, image: "rockylinux:9"}
  scala:
    values: [2.12.20, 2.13.18]
    releases: {maven: "org.scala-lang:scala-compiler"}
  spark:
    values: [3.5.6, 4.0.1]
    releases: {maven: "org.apache.spark:spark-core_2.13"}
  jdk: [11, 17, 21]
  cuda: [12.6, 12.9]
  cccl:
    values: [2.5.0, 2.8.5, 3.0.1]
    releases: {conda: cccl}
    git: {url: "https://github.com/NVIDIA/cccl", tag: "v${version}", paths: [libcudacxx/include, cub/cub, thrust/thrust]}

  native: [1.0, 1.1]           # jni-stale-jar: the release of the native jar beside the classes of 1.1
  scope: [compile, provided]   # spark-subprocess: the Maven scope of scala-library
  inline: [off, on]            # scala-inline: scalac's -opt:l:inline

# The Scala and JDK that each Spark runs on.
exclude:
  - {spark: ">=4", scala: "<2.13"}
  - {spark: ">=4", jdk: "<17"}
  - {spark: "<4", jdk: ">17"}

# These match no listed value. They keep a bisect, which tries other releases, off mixes that nobody supports.
compat: [scala-jdk, cccl-cuda]

examples:
  jni-udf:
    dir: fixtures/jni-udf
    axes: [os, jdk, cccl]
    values: {cccl: [2.5.0, 2.8.5]}
    image: ${os.image}
    conda:
      - gxx=13
      - sysroot_linux-64=2.17   # 300 MB smaller than the default
      - make
      - cuda-cudart-dev=12.6
      - cuda-crt-dev_linux-64=12.6
      - openjdk=${jdk}
      - cccl=${cccl}
    setup:
      - axes: [os]
        # More than the engine needs, so that it is the very toolchain of the JDK 17, CCCL 2.5.0 cell.
        conda: &native-toolchain
          - gxx=13
          - sysroot_linux-64=2.17
          - make
          - cuda-cudart-dev=12.6
          - cuda-crt-dev_linux-64=12.6
          - openjdk=17
          - cccl=2.5.0
        files: [Makefile, engine/*]
        run: make engine
    build: make udf
    test: make test
    timeout: 10m
    artifacts: ["hs_err_pid*.log"]
    inspect: [build/*.so, build/classes]
    allow-failure:
      - {when: {cccl: ">=2.7"}, kind: jvm-crash, reason: the engine is built on CCCL 2.5}

  spark-sql:
    dir: fixtures/spark-sql
    files: &maven-files [fixtures/pom.xml, fixtures/log4j2.properties, fixtures/.mvn/jvm.config, fixtures/.mvn/maven.config]
    axes: [os, jdk, scala, spark]
    values:
      spark: [3.5.6, 4.0.1, {latest: "4.*"}]
    image: ${os.image}
    conda: &maven-toolchain ["openjdk=${jdk}", maven=3.9.11]
    build: mvn scala:compile scala:testCompile
    test: mvn surefire:test
    timeout: 20m
    reports: [target/surefire-reports/TEST-*.xml]

  jni-stale-jar:
    dir: fixtures/jni-stale-jar
    files: *maven-files
    axes: [os, jdk, scala, spark, native]
    values: {jdk: [17], scala: [2.12.20], spark: [3.5.6]}
    image: ${os.image}
    conda: *maven-toolchain
    setup:
      - {axes: [os], conda: *native-toolchain, files: [library/*], run: sh library/release.sh}
    build: |
      sh init-cluster.sh
      mvn scala:compile scala:testCompile
    test: mvn surefire:test
    timeout: 20m
    reports: [target/surefire-reports/TEST-*.xml]
    inspect: [build/cluster/*.jar]
    allow-failure:
      - {when: {native: 1.0}, kind: jni-link, reason: the classes of 1.1 load the native library of 1.0}

  spark-subprocess:
    dir: fixtures/spark-subprocess
    files: *maven-files
    axes: [os, jdk, scala, spark, scope]
    values: {jdk: [17], scala: [2.12.20], spark: [3.5.6]}
    image: ${os.image}
    conda: *maven-toolchain
    build: mvn scala:compile scala:testCompile jar:jar dependency:copy-dependencies
    test: mvn surefire:test
    timeout: 20m
    reports: [target/surefire-reports/TEST-*.xml]
    inspect: [target/dist/*.jar]
    allow-failure:
      - {when: {scope: provided}, kind: missing-class, reason: the child JVM has no scala-library}

  scala-inline:
    dir: fixtures/scala-inline
    files: *maven-files
    axes: [os, jdk, scala, spark, inline]
    values: {jdk: [8], scala: [2.12.7, 2.12.20], spark: [2.4.0]}
    image: ${os.image}
    conda: *maven-toolchain
    build: mvn dependency:copy-dependencies -DincludeScope=compile scala:compile scala:testCompile
    test: mvn surefire:test
    timeout: 20m
    reports: [target/surefire-reports/TEST-*.xml]
    inspect: [target/dependency/*.jar]
    allow-failure:
      - when: {scala: "<2.12.13", inline: on}
        kind: compiler-crash
        reason: the inliner cannot read Spark's shaded classes

  cub-reduce:
    dir: fixtures/cub-reduce
    files: *maven-files
    axes: [os, scala, spark, cuda, cccl]
    values: {cccl: [2.8.5, 3.0.1]}
    image: ${os.image}
    conda:
      - cuda-nvcc=${cuda}
      - gxx=13
      - sysroot_linux-64=2.17
      - cccl=${cccl}
      - openjdk=17   # the one JDK that Spark 3.5 and 4 share
      - maven=3.9.11
    build: |
      sh build-kernel.sh
      mvn scala:compile scala:testCompile
    test: mvn surefire:test
    gpu: 1
    record: {nvcc: nvcc --version}
    timeout: 20m
    reports: [target/surefire-reports/TEST-*.xml]
    artifacts: ["hs_err_pid*.log"]
    inspect: [build/*.so]
    allow-failure:
      - {when: {cccl: ">=3"}, kind: compile-error, reason: "CCCL 3.0 removed cub::Max"}

profiles:
  # A real crash and its bisect, with no Maven and no clone.
  default:
    rows:
      - {example: jni-udf, os: debian12, jdk: 17}
    any-os: true
    bisect: releases

  # Every pair of fixed values: a release made upstream overnight must not fail a pull request.
  pr:
    rows:
      - {example: [jni-udf, jni-stale-jar, spark-subprocess, scala-inline, cub-reduce]}
      - {example: spark-sql, spark: [3.5.6, 4.0.1]}
    cover: 2

  # Everything, with the newest Spark 4. Being strict, it needs containers and a GPU.
  nightly:
    cover: all
    bisect: commits
    strict: true
    refresh: true

  # For each example, a cell that passes and, where there is one, the cell that shows its failure.
  incidents:
    rows:
      - {example: jni-udf, os: debian12, jdk: 17}
      - {example: spark-sql, os: debian12, jdk: 17, scala: 2.12.20, spark: 3.5.6}
      - {example: jni-stale-jar, os: debian12}
      - {example: spark-subprocess, os: debian12}
      - {example: scala-inline, os: debian12, scala: 2.12.20, inline: off}
      - {example: scala-inline, os: debian12, scala: 2.12.7, inline: on}
      - {example: cub-reduce, os: debian12, scala: 2.12.20, spark: 3.5.6, cuda: 12.6}
    any-os: true
