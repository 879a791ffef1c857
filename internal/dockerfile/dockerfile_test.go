package dockerfile

import (
	"slices"
	"testing"
)

func FuzzParse(f *testing.F) {
	f.Add("# escape=`\n# check=skip=all\nARG A=a B=${A%%a}\n# check=error=true\nfrom --platform=$P `\n ${B:-b} As X\nWORKDIR c\n")
	f.Add("FROM a\nRUN <<-'E' cat\n\tFROM b\n\tE\nONBUILD CMD c\nENTRYPOINT [\"d\"]\nCMD e\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse(text)
		if err != nil {
			return
		}
		file.ChoosesImage("A")
		file.Parents(nil, "")
		file.Rewrite(nil, map[string]string{"a": "b"}, "ARG C")
		images := file.Images(map[string]string{"A": "a"})
		if len(images) > len(file.Stages) || slices.Contains(images, "") {
			t.Errorf("%d stages start from %q", len(file.Stages), images)
		}
	})
}
