package dagger

import "testing"

func TestOnlyVariables(t *testing.T) {
	for dockerfile, want := range map[string]string{
		"ARG A\nfrom a\nRUN x \\\n  y\nENV B=1 \\\n  C=2\nCOPY a b": "ARG A\nfrom a\nENV B=1 \\\n  C=2\n",
		"FROM a\nRUN <<E\nENV A=1\nE\nARG B\n":                      "FROM a\nARG B\n",
		"# escape=`\nFROM a\nRUN x `\n y\n":                         "# escape=`\nFROM a\n",
		"FROM a\nONBUILD RUN x\nONBUILD ENV A=1\nONBUILD\n":         "FROM a\nONBUILD ENV A=1\n",
	} {
		if got := onlyVariables(dockerfile); got != want {
			t.Errorf("%q gave %q, want %q", dockerfile, got, want)
		}
	}
}
