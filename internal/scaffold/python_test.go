package scaffold

import "testing"

const (
	pyTests = "tests/test_a.py"
	project = "[project]\nname = 'app'\n"
	poetry  = "[build-system]\nbuild-backend = 'poetry.core.masonry.api'\n[tool.poetry]\nname = 'app'\n"
)

func TestPythonPackages(t *testing.T) {
	cases{
		"an extra for tests": {files{"pyproject.toml": project + "[project.optional-dependencies]\ndev = ['ruff']\ntest = ['pytest', 'app[a]']\na = ['x']\nb = ['y']", pyTests: ""},
			"app python=3.12", []string{"install -e '.[test]'\n", "python: [3.12, 3.13]", "not installed: b\n", "reports: [faultline-pytest.xml]"}},
		"a group": {files{"pyproject.toml": project + "[dependency-groups]\nbase = ['pytest']\nqa = [{include-group = 'base'}, {include-group = 'qa'}]\ntests = [{include-group = 'qa'}]", pyTests: ""},
			"app python=3.12", []string{"pip>=25.1", "-e . --group tests\n"}},
		"a file for tests":        {files{"pyproject.toml": project, "requirements-test.txt": "mock", pyTests: ""}, "app python=3.12", []string{"-e . -r requirements-test.txt pytest", "!unused"}},
		"tox":                     {files{"pyproject.toml": project, "tox.ini": "[testenv]\ndeps =\n  pytest>=7\n  old: six", pyTests: ""}, "app python=3.12", []string{"-e . 'pytest>=7'\n"}},
		"an upper limit":          {files{"pyproject.toml": project + "requires-python = '>=3.8.1,<3.11'"}, "app python=3.10", []string{"python: [3.9, 3.10]", "runs no tests"}},
		"a limit within a series": {files{"pyproject.toml": project + "requires-python = '<=3.11'"}, "app python=3.10", nil},
		"a new Python":            {files{"pyproject.toml": project + "requires-python = '>=3.13'"}, "app python=3.13", nil},
		"a declared one":          {files{"pyproject.toml": project, ".python-version": "3.10.4"}, "app python=3.10", nil},
		"an old PySpark":          {files{"pyproject.toml": project + "dependencies = ['pyspark>=3.1,<3.3']"}, "app jdk=11 python=3.9", []string{"SPARK_LOCAL_IP"}},
		"a GPU":                   {files{"pyproject.toml": project + "dependencies = ['cudf-cu12']", pyTests: ""}, "app python=3.12", []string{"gpu: 1", "with no GPU"}},
		"a GPU if there is one":   {files{"pyproject.toml": project, pyTests: "torch.cuda.is_available()"}, "app python=3.12", []string{"!\n    gpu: 1", "skip themselves without a GPU"}},
		"an extension":            {files{"setup.py": "setup(name='app', ext_modules=[])"}, "app python=3.12 gcc=13", nil},
		"a version from git":      {files{"pyproject.toml": project + "[tool.setuptools_scm]"}, "app python=3.12", []string{"git init"}},
		"setup.py": {files{"setup.py": "setup(name='app', python_requires='<3.12', extras_require={'test': ['a[b]', 'pytest']})", pyTests: ""},
			"app python=3.11", []string{"'.[test]'\n"}},
		"setup.cfg": {files{"setup.cfg": "[metadata]\nname = app\n[options.extras_require]\ntesting =\n  pytest", pyTests: ""}, "app python=3.12", []string{"'.[testing]'\n"}},
		"uv": {files{"pyproject.toml": project + "[dependency-groups]\ndev = ['pytest']", "uv.lock": "[[package]]\nname = 'pyspark'\nversion = '3.5.1'", pyTests: ""},
			"app jdk=17 python=3.11", []string{"uv sync", "!uv pip", "than uv.lock has"}},
		"a uv workspace": {files{"pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']\n[tool.uv.sources]\nx = {git = 'https://example.org/o/x', branch = 'next'}",
			"libs/a/pyproject.toml": project, "libs/a/" + pyTests: ""}, "folder python=3.12", []string{"--all-packages", "uv pip install", "git:x branch next", "!passed over", "!--ignore"}},
		"Poetry with a lock": {files{"pyproject.toml": poetry + "[tool.poetry.dependencies]\npython = '^3.7'\n[tool.poetry.group.qa.dependencies]\npytest = '*'",
			"poetry.lock": "", ".python-version": "3.7", pyTests: ""}, "app python=3.12", []string{"--only main,qa", "--no-deps -e .", "!poetry install"}},
		"Poetry with none": {files{"pyproject.toml": poetry + "[tool.poetry.dev-dependencies]\npytest = '^8.1'\nx = {git = 'https://example.org/o/x.git'}\ny = {version = '1.0', python = '<3.11'}", pyTests: ""},
			"app python=3.12", []string{`-e . 'pytest>=8.1,<9' 'x @ git+https://example.org/o/x.git' 'y==1.0 ; python_full_version < "3.11"'`, "git:x its default branch", "keep it in step"}},
		"Poetry with no package": {files{"pyproject.toml": poetry + "package-mode = false\n[tool.poetry.dependencies]\nsix = '~1.16'", pyTests: ""},
			"app python=3.12", []string{"install 'six>=1.16,<1.17' pytest"}},
	}.check(t)
}

func TestWhichPythonTestsRun(t *testing.T) {
	cases{
		"testpaths": {files{"pyproject.toml": project + "[tool.pytest.ini_options]\ntestpaths = ['tests']", pyTests: "", "slow/test_b.py": ""},
			"app python=3.12", []string{"the Python test file slow/test_b.py", "!--ignore"}},
		"other projects": {files{"pyproject.toml": project, pyTests: "", "examples/test_b.py": "", "plugin/setup.py": "setup()", "plugin/test_c.py": ""},
			"app python=3.12", []string{"--ignore=examples --ignore=plugin\n", "2 Python test files in examples/, plugin/"}},
		"unittest's names": {files{"pyproject.toml": project, "tests.py": ""}, "app python=3.12", []string{"python_files=tests.py", "!Python test file"}},
		"a pattern":        {files{"pyproject.toml": project, "pytest.ini": "[pytest]\npython_files = check_*.py", "check_a.py": ""}, "app python=3.12", []string{"test: "}},
		"other languages":  {files{"pyproject.toml": project, pyTests: "", "ui/a.test.ts": "", "a.ipynb": ""}, "app python=3.12", []string{"ui/a.test.ts", "the notebook a.ipynb"}},
		"an environment":   {files{"pyproject.toml": project, "env/pyvenv.cfg": "", "env/lib/test_a.py": ""}, "app python=3.12", []string{"runs no tests", "!env/lib"}},
	}.check(t)
}

func TestListsOfPackages(t *testing.T) {
	cases{
		"requirements": {files{"requirements.txt": "-e git+https://user:token@example.org/o/x.git@main#egg=x\ny @ git+https://example.org/o/y@v1.2.0",
			"dev-requirements.txt": "-r requirements.txt\n-r dev-requirements.txt\npytest # ours", "pyproject.toml": "[tool.ruff]", pyTests: ""},
			"folder python=3.12", []string{"install -r requirements.txt -r dev-requirements.txt\n", "git:x branch main", "!git:y", "!token", "!unused"}},
		"a folder of them": {files{"requirements/base.txt": "pyspark==3.3.2", "requirements/test.txt": "", "requirements/docs.txt": "", pyTests: ""},
			"folder jdk=17 python=3.10", []string{"-r requirements/base.txt -r requirements/test.txt pytest", "!dir:"}},
		"from PowerShell": {files{"requirements.txt": "\xff\xfec\x00u\x00p\x00y\x00\r\x00\n\x00", pyTests: ""}, "folder python=3.12", []string{"gpu: 1"}},
		"conda": {files{"environment.yml": "dependencies: [python>=3.13, numpy, {pip: ['git+https://example.org/o/x']}]", pyTests: ""}, "folder python=3.13",
			[]string{`--file environment.yml --channel conda-forge "python=$MATRIX_PYTHON" pytest`, "git:x its default branch"}},
		"conda for a package": {files{"environment.yml": "channels: [a-nightly]\ndependencies: ['conda-forge::python=3.10', pytest]", "pyproject.toml": project, pyTests: ""},
			"app", []string{"any Python but 3.10", "pip install -e .", "nightly packages", "!--channel"}},
		"conda for its users": {files{"environment.yml": "dependencies: [app]", "pyproject.toml": project, pyTests: ""}, "app python=3.12", []string{"environment.yml went unused"}},
		"conda in a folder":   {files{"conda/environments/all.yaml": "dependencies: [python=3.11, cudf]", pyTests: ""}, "folder", []string{"--file conda/environments/all.yaml", "gpu: 1"}},
	}.check(t)
}

func TestPoetrysConstraints(t *testing.T) {
	for poetry, want := range map[string]string{
		"^1.2.3": ">=1.2.3,<2", "^0.2.3": ">=0.2.3,<0.3", "^0.0.3": ">=0.0.3,<0.0.4", "^0.0": ">=0.0,<0.1", "~1": ">=1,<2", "~1.2.3": ">=1.2.3,<1.3",
		"*": "", "1.*": "==1.*", ">= 1.2 < 1.5": ">=1.2,<1.5", "~=1.2": "~=1.2", "~2.7 || ^3.6": ">=3.6,<4", "^1.0b1": ">=1.0b1,<2",
	} {
		if got := standardConstraint(poetry); got != want {
			t.Errorf("%s: got %s, want %s", poetry, got, want)
		}
	}
}
