version: 1
axes:
  lib: {values: [latest], releases: {command: cat releases.txt}}
examples:
  sums: {dir: e, test: sh sums.sh >r.xml, reports: [r.xml]}
  pool: {dir: e, test: sh pool.sh read >r.xml, reports: [r.xml]}
  random: {dir: e, test: sh random.sh >r.xml, reports: [r.xml]}
  etl: {dir: e, test: '[ $MATRIX_LIB = 1.0 ] || exit 137'}
  kernel: {dir: e, test: 'case $MATRIX_LIB in [12].0) ;; *) exit 137 ;; esac'}
  known:
    dir: e
    test: sh pool.sh write >r.xml
    reports: [r.xml]
    allow-failure: [{signature: "v1:9aef435a8a5bc6d5"}]
