package workflow

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Each expression is evaluated twice: by the import, from literals, and by bash, from a step's outputs.
func TestTheScriptEvaluatesAsTheImportDoes(t *testing.T) {
	texts := []string{"", "0", "1", "1.0", " 2 ", "0x10", "16", "1e1", "-3", "true", "False", "a", "A", "ab", "B", "_", "*", "a b", "[a]", "$HOME"}
	others := []string{"true", "false", "null", "0", "1", "10", "2.5"}
	random := rand.New(rand.NewPCG(18, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var comparison func(depth int) string
	operand := func(depth int) string {
		switch n := random.IntN(10); {
		case n < 5:
			return fmt.Sprintf("<%d>", random.IntN(len(texts)))
		case n < 7:
			return "'" + pick(texts...) + "'"
		case n < 9 || depth == 0:
			return pick(others...)
		}
		return "(" + comparison(depth-1) + ")"
	}
	comparison = func(depth int) string {
		if random.IntN(3) == 0 {
			return pick("startsWith", "endsWith", "!contains") + "(" + operand(depth) + ", " + operand(depth) + ")"
		}
		return operand(depth) + " " + pick("==", "!=", "<", "<=", ">", ">=") + " " + operand(depth)
	}

	job := "steps:\n  - id: a\n    run: |\n      cat >>\"$GITHUB_OUTPUT\" <<'END'\n"
	var asLiterals, asOutputs []string
	for i, text := range texts {
		job += fmt.Sprintf("      v%d<<STOP\n      %s\n      STOP\n", i, text)
		asLiterals = append(asLiterals, fmt.Sprintf("<%d>", i), "'"+text+"'")
		asOutputs = append(asOutputs, fmt.Sprintf("<%d>", i), fmt.Sprintf("steps.a.outputs.v%d", i))
	}
	job += "      END\n"
	var sources, want []string
	for range 300 {
		source := comparison(1)
		switch random.IntN(4) {
		case 0:
			source = fmt.Sprintf("%s %s !(%s || %s)", source, pick("&&", "||"), operand(0), comparison(0))
		case 1:
			source = fmt.Sprintf("%s && %s || %s", source, operand(0), operand(0))
		}
		v, _ := parse(strings.NewReplacer(asLiterals...).Replace(source)).eval(facts{})
		sources = append(sources, strings.NewReplacer(asLiterals...).Replace(source))
		want = append(want, oneLine("("+v.str()+")"))
		job += fmt.Sprintf("  - run: echo \"($V)|\"\n    env: {V: %q}\n", "${{ "+strings.NewReplacer(asOutputs...).Replace(source)+" }}")
	}
	result, cells := importJob(t, "{n: [1]}", job)
	out, code := bash(t, cells[0])
	got := strings.Split(out, "|")
	if code != 0 || len(got) != len(want)+1 {
		t.Fatalf("exit code %d, %q, %s", code, result.Todo, out)
	}
	for i := range want {
		if strings.TrimSpace(got[i]) != want[i] {
			t.Errorf("%s: bash gives %s, want %s", sources[i], got[i], want[i])
		}
	}
}

func TestAnOutputThatWasNeverSetIsNull(t *testing.T) {
	_, cells := importJob(t, "{n: [1]}", `
steps:
  - {run: "true", id: a}
  - run: echo ${{ steps.a.outputs.x == '0' }} ${{ steps.a.outputs.x == '' }} ${{ steps.a.outputs.x == 'false' }}`)
	if out, _ := bash(t, cells[0]); out != "true true false" {
		t.Errorf("got %q", out)
	}
}
