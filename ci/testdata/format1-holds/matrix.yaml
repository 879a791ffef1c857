version: 1
examples:
  held:
    hold:
      - {name: "conda:tool", at: 1.1, since: 2026-12-31, signature: "v2:fd440a31b63374c4", reason: "1.2 breaks etl.totals"}
    dir: app
    setup: micromamba create -qy -p "$PWD/env" --override-channels -c "file://$OUT/held/channel" tool
    test: sh check.sh held
    reports: [tests.xml]
  red:
    dir: app
    build: micromamba create -qy -p "$PWD/env" --override-channels -c "file://$OUT/red/channel" tool
    test: sh check.sh red
    reports: [tests.xml]
