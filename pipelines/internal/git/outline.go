package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"faultline/internal/pins"
)

// outlineStore has single commits with their folders' listings, and only the files that were asked for.
const outlineStore = "outlines.git"

// PinFiles returns a commit's submodules and the files that may hold pins. It fetches no other file, if the server
// can leave them out. The hash may be abbreviated.
func (r *Repo) PinFiles(ctx context.Context, hash string) (pins.Tree, error) {
	hash, err := r.Resolve(ctx, hash)
	if err != nil {
		return pins.Tree{}, err
	}
	s, err := r.outline(ctx, hash)
	if err != nil {
		return pins.Tree{}, err
	}
	listing, err := s.command().run(ctx, "ls-tree", "-r", "-z", hash)
	if err != nil {
		return pins.Tree{}, err
	}
	var names []string
	blobs := map[string]string{}
	for _, entry := range fileNames(listing) {
		// mode type object, a tab, and the name
		about, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(about, "100") {
			names = append(names, name)
			blobs[name] = about[strings.LastIndexByte(about, ' ')+1:]
		}
	}
	names = pins.Choose(names)
	var wanted []string
	for _, name := range names {
		wanted = append(wanted, blobs[name])
	}
	if blob, has := blobs[modulesFile]; has {
		wanted = append(wanted, blob)
	}
	texts, err := r.readBlobs(ctx, s, wanted)
	if err != nil {
		return pins.Tree{}, err
	}
	tree := pins.Tree{Files: map[string]string{}}
	for _, name := range names {
		tree.Files[name] = texts[blobs[name]]
	}
	modules, err := s.submodules(ctx, hash)
	parentAt(r.url).locate(modules)
	for _, m := range modules {
		tree.Submodules = append(tree.Submodules, pins.Submodule{Path: m.Path, URL: m.URL(), Commit: m.Commit})
	}
	return tree, err
}

// outline returns a store that has a commit, and fetches no history and no file if it can.
func (r *Repo) outline(ctx context.Context, hash string) (s store, err error) {
	err = r.locked(ctx, func() error {
		if isLocal(r.url) { // see store.fetch
			s, err = r.storeWith(ctx, hash)
			return err
		}
		s, err = r.store(ctx, outlineStore)
		if err != nil || s.commit(ctx, hash) != "" {
			return err
		}
		_, err = s.command("GIT_NO_LAZY_FETCH=1").run(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules",
			"--depth=1", "--filter=blob:none", "origin", hash+":refs/kept/"+hash)
		if err == nil || ctx.Err() != nil {
			return err
		}
		// Some servers give out only what a ref names, or only whole histories.
		if s, err = r.store(ctx, historyStore); err != nil {
			return err
		}
		return s.need(ctx, hash)
	})
	return s, err
}

// readBlobs fetches blobs, and returns the texts of those that are no larger than a file of pins.
func (r *Repo) readBlobs(ctx context.Context, s store, blobs []string) (map[string]string, error) {
	// If this fails, the server has sent them with the commit, or reading them fails too.
	_ = (&Span{repo: r, store: s}).fetchBlobs(ctx, blobs)
	c := s.command("GIT_NO_LAZY_FETCH=1")
	c.stdin = strings.Join(blobs, "\n")
	sizes, err := c.run(ctx, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	var small []string
	sizeOf := map[string]int{}
	for _, line := range lines(sizes) {
		blob, number, _ := strings.Cut(line, " ")
		size, err := strconv.Atoi(number)
		if err != nil {
			return nil, fmt.Errorf("cannot fetch files from %s", r.URL())
		}
		if size <= pins.MaxFileSize {
			small = append(small, blob)
			sizeOf[blob] = size
		}
	}
	c.stdin = strings.Join(small, "\n")
	out, err := c.run(ctx, "cat-file", "--batch=")
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	for _, blob := range small {
		// Each text has a line break before it and after it.
		end := 1 + sizeOf[blob]
		texts[blob] = out[1:end]
		out = out[end+1:]
	}
	return texts, nil
}

// Tag returns the commit of a tag on the remote, or "" if it has none of that name.
func (r *Repo) Tag(ctx context.Context, name string) (string, error) {
	ref := "refs/tags/" + name
	refs, err := r.listRefs(ctx, ref, ref+"^{}")
	return refs[ref], err
}

// Apart returns the commits that only one of two has, whose hashes may be abbreviated. It fails unless both are in
// one history.
func (r *Repo) Apart(ctx context.Context, a, b string) ([]Commit, error) {
	a, err := r.Resolve(ctx, a)
	if err != nil {
		return nil, err
	}
	b, err = r.Resolve(ctx, b)
	if err != nil {
		return nil, err
	}
	ahead, err := r.Between(ctx, a, b)
	if err != nil {
		return nil, err
	}
	behind, err := ahead.store.log(ctx, a, "^"+b)
	return append(ahead.Commits, behind...), err
}
