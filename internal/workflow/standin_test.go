package workflow

import (
	"slices"
	"strings"
	"testing"

	"faultline/internal/testenv"
)

func TestSetupActionsBecomePackages(t *testing.T) {
	for job, want := range map[string]string{
		"steps: [{uses: actions/setup-java@v4, with: {java-version: 1.8}}, {uses: gradle/actions/setup-gradle@v4}, {run: ./gradlew check}]": "openjdk=8",
		"steps: [{uses: gradle/actions/setup-gradle@v4, with: {gradle-version: 8.5, cache-read-only: true}}, {run: gradle check}]":          "gradle=8.5 openjdk=17",
		"steps: [{uses: actions/setup-java@v4, with: {java-version: '${{ matrix.n }}'}}, {uses: sbt/setup-sbt@v1}, {run: sbt test}]":        "openjdk=${n} sbt",
		"steps: [{uses: astral-sh/setup-uv@v6, with: {python-version: '3.${{ matrix.n }}', version: 0.9.x}}, {run: uv run pytest}]":         "uv=0.9 python=3.${n}",
		"steps: [{uses: astral-sh/setup-uv@v6, with: {python-version: pypy3.11}}, {run: uv run pytest}]":                                    "uv",
		"steps: [{uses: mamba-org/setup-micromamba@v2, with: {environment-file: e.yml}}, {run: pytest}]":                                    "micromamba",
		"steps: [{uses: conda-incubator/setup-miniconda@v3, with: {python-version: '3.${{ matrix.n }}'}}, {run: pytest}]":                   "micromamba",
		"steps: [{uses: prefix-dev/setup-pixi@v0, with: {pixi-version: v0.50.0}}, {run: pixi run test}]":                                    "pixi=0.50.0",
		"steps: [{uses: actions/setup-python@v5, with: {python-version: 3.x}}, {uses: snok/install-poetry@v1}, {run: poetry install}]":      "python=3",

		"steps: [{uses: actions/setup-python@v5, with: {python-version: '3.12'}}, {uses: astral-sh/setup-uv@v6, with: {python-version: '3.12'}}, {run: a}]": "python=3.12 uv",

		// These are installed by the script.
		"steps: [{uses: actions/setup-java@v4, if: matrix.n == 11, with: {java-version: 11}}, {run: mvn test}]":      "micromamba maven",
		"steps: [{uses: actions/setup-java@v4, with: {java-version: \"8\\n17\"}}, {run: ./gradlew check}]":           "micromamba",
		"steps: [{uses: actions/setup-python@v5, with: {python-version: '3.12'}}, {run: uv pip install --system .}]": "micromamba",
	} {
		result, cells := importJob(t, "{n: [11, 12]}", job)
		if !strings.Contains(strings.NewReplacer("'", "", ",", "").Replace(result.Matrix), "conda: ["+want+"]") || len(result.Todo) > 0 {
			t.Errorf("%s: want %s, todo %q\n%s", job, want, result.Todo, result.Matrix)
		}
		if out, code := bash(t, cells[0], "-n"); code != 0 {
			t.Errorf("%s: %s", job, out)
		}
	}
}

func TestVersionFiles(t *testing.T) {
	result, _, err := importFrom(t, `
-- ci.yml --
jobs:
  j:
    strategy: {matrix: {n: [1]}}
    steps:
      - {uses: actions/setup-java@v4, with: {java-version-file: ./.java-version}}
      - {uses: actions/setup-python@v5, with: {python-version-file: pyproject.toml}}
      - run: make
-- .java-version --
21
-- pyproject.toml --
[project]
requires-python = ">= 3.10, <3.13"
`, Options{})
	if err != nil || !strings.Contains(result.Matrix, "conda: [openjdk=21, 'python>=3.10,<3.13']") {
		t.Errorf("%v\n%+v", err, result)
	}
}

func TestAnAxisOfVendorsIsNotTestedWithOneJDK(t *testing.T) {
	result, _ := importJob(t, "{vendor: [zulu, temurin]}", `
steps: [{uses: actions/setup-java@v4, with: {java-version: 17, distribution: "${{ matrix.vendor }}"}}, {run: make}]`)
	if len(result.Todo) != 1 {
		t.Errorf("todo %q", result.Todo)
	}
}

func TestAChangedVersionIsNotTestedWithTheDeclaredOne(t *testing.T) {
	result, cells := importJob(t, "{change: [false, true]}", `
env: {V: "3.12"}
steps:
  - run: if ${{ matrix.change }}; then printf %s=3.9 V >>"$GITHUB_ENV"; fi
  - {uses: actions/setup-python@v5, if: env.V != '', with: {python-version: "${{ env.V }}"}}
  - run: echo tested`)
	if out, code := bash(t, cells[0]); code != 0 || !strings.Contains(result.Matrix, "conda: [python=3.12]") {
		t.Errorf("exit code %d, %q\n%s", code, out, result.Matrix)
	}
	if out, code := bash(t, cells[1]); code != 1 || !strings.Contains(out, "has changed env.V") {
		t.Errorf("exit code %d, %q", code, out)
	}
}

func TestGradlesArgumentsAreRun(t *testing.T) {
	got := outcomes(t, `
-- ci.yml --
jobs:
  j:
    strategy: {matrix: {n: [1]}}
    steps:
      - run: chmod +x app/gradlew
      - uses: gradle/gradle-build-action@v2
        with: {build-root-directory: app, arguments: "check '-Pa=b c'\n$(x) -Pn=${{ matrix.n }}"}
-- app/gradlew --
#!/bin/sh
printf '[%s]' "$@"
exit 1
`, Options{})
	if want := "123 [check][-Pa=b c][$(x)][-Pn=1]"; got[0] != want {
		t.Errorf("got %q", got)
	}
}

// channelStep makes a folder take the place of conda-forge. It has two JDKs, whose `java` prints its version.
const channelStep = `
-- channel.sh --
mkdir -p conda-forge/noarch
entries=
for v in 8 17; do
  mkdir -p $v/info $v/bin
  index='{"name": "openjdk", "version": "'$v'", "build": "0", "build_number": 0, "depends": []'
  echo "$index}" >$v/info/index.json
  echo bin/java >$v/info/files
  printf '#!/bin/sh\necho java %s' $v >$v/bin/java
  chmod +x $v/bin/java
  file=conda-forge/noarch/openjdk-$v-0.tar.bz2
  tar -C $v -cjf $file info bin
  entries="$entries,\"${file##*/}\": $index, \"size\": $(wc -c <$file), \"sha256\": \"$(sha256sum <$file | cut -c-64)\"}"
done
echo "{\"packages\": {${entries#,}}}" >conda-forge/noarch/repodata.json
echo "mirrored_channels: {conda-forge: ['file://$PWD/conda-forge']}" >condarc
printf '%s\n' "CONDARC=$PWD/condarc" MAMBA_OFFLINE=true "HOME=$RUNNER_TEMP" MAMBA_QUIET=true >>"$GITHUB_ENV"
-- ci.yml --
jobs:
  j:
    strategy: {matrix: {java: [old, new]}}
    steps:
      - run: sh -e channel.sh
`

func TestAToolThatOnlySomeCellsNeedIsInstalledAtItsStep(t *testing.T) {
	testenv.NeedProgram(t, "conda", "micromamba")
	testenv.NeedProgram(t, "bzip2", "bzip2")
	got := outcomes(t, channelStep+`
      - {uses: actions/setup-java@v4, if: "matrix.java == 'old'", with: {java-version: 1.8}}
      - {run: echo version=17.x >>"$GITHUB_OUTPUT", id: newest}
      - {uses: actions/setup-java@v4, if: "matrix.java == 'new'", with: {java-version: "${{ steps.newest.outputs.version }}"}}
      - run: java; "${{ env.JAVA_HOME }}/bin/java"
`, Options{})
	if !slices.Equal(got, []string{"0 java 8 java 8", "0 java 17 java 17"}) {
		t.Errorf("got %q", got)
	}
}

func TestMicromambasEnvironmentIsActiveInLoginShells(t *testing.T) {
	testenv.NeedProgram(t, "conda", "micromamba")
	testenv.NeedProgram(t, "bzip2", "bzip2")
	got := outcomes(t, channelStep+`
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: environment.yml
          create-args: ${{ matrix.java == 'old' && 'openjdk<9' || 'openjdk=17.*' }}
      - {run: 'java; echo "$CONDA_DEFAULT_ENV"', shell: "bash -el {0}"}
      - run: echo "${CONDA_DEFAULT_ENV-inactive}"; micromamba run -n widget java
-- environment.yml --
name: "widget" # of the project
dependencies: [openjdk]
`, Options{})
	if !slices.Equal(got, []string{"0 java 8 widget inactive java 8", "0 java 17 widget inactive java 17"}) {
		t.Errorf("got %q", got)
	}
}
