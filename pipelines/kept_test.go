package pipelines

import "slices"

// keptBuilds is a case of TestConformance: a setup step keeps a build, and the cell's end decides how long it stays.
func keptBuilds(b *bench) {
	b.Setenv("FAULTLINE_KEEP_MB", "4095")
	cells := b.run(`
examples:
  a:
    image: IMAGE
    setup: ['echo build >file; sh "$FAULTLINE_MANAGERS/keep.sh" file NONCE/file']
    test: echo limit=$FAULTLINE_KEEP_MB; touch -t 200201010000 old; test old -nt "$FAULTLINE_KEPT/NONCE/file"
`, "passed")
	if limit := b.said(cells[0], "limit"); !slices.Equal(limit, []string{"4095"}) {
		b.Errorf("the step's limit is %v", limit)
	}
	b.run(`examples: {a: {image: IMAGE, test: 'cd "$FAULTLINE_KEPT"; touch -t 200201010000 NONCE/old; test NONCE/file -nt NONCE/old; rm -r NONCE'}}`, "passed")
}
