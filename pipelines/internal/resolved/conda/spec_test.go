package conda

import (
	"testing"

	"faultline/pipelines/internal/resolved/manager"
)

func TestNeedOf(t *testing.T) {
	for bound, specs := range map[manager.Bound][]string{
		manager.Open: {"lib", "Lib >=1.2", "lib>= 1.2", "lib * *_cp311", "lib =* *", "lib !=1.3", "lib <1|>=2", "chan/linux-64::lib", "lib[build=h*]"},
		manager.Capped: {
			"lib >=1.2,<2.0a0", "lib >=1.2, <2", "lib 1.2.*", "lib=1.2", "lib ~=1.2", "lib 1.2|1.3", "lib 3.11.* *_cp311", "lib ==1.2.*",
			`lib[version=">=1,<2"]`,
		},
		manager.Exact: {"lib 1.2", "lib 1.2 h1_0", "lib ==1.2", "lib==1.2=h1_0", "lib 1!1.2 *_0", "lib[version='==1.2']"},
	} {
		for _, spec := range specs {
			if got := needOf(spec); got != (manager.Need{Name: "conda:lib", Bound: bound}) {
				t.Errorf("%q gives %v, want the bound %d", spec, got, bound)
			}
		}
	}
}
