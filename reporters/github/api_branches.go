package github

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"faultline/internal/record"
)

// treeTrailer ends the message of Faultline's commits. A person's commit lacks it, and one that a person has amended or
// rebased has another tree than it names. The author would not tell, since the token may be a person's.
const treeTrailer = "\nFaultline-Tree: "

func isOurCommit(c *gh.Commit) bool {
	return strings.HasSuffix(strings.TrimSpace(c.GetMessage()), treeTrailer+c.GetTree().GetSHA())
}

// baseFile is the matrix file on the default branch.
type baseFile struct {
	branch string
	head   *gh.Commit
	path   string
	mode   string
	blob   string
	text   []byte
}

func (a *api) readBase(ctx context.Context, fixes *record.Fixes) (baseFile, error) {
	base := baseFile{branch: "the default branch", path: fixes.Path, mode: "100644"}
	if fixes.Executable {
		base.mode = "100755"
	}
	var err error
	if a.offline {
		base.text, err = os.ReadFile(fixes.File)
		return base, err
	}
	repo, err := call(ctx, a, func() (*gh.Repository, *gh.Response, error) { return a.client().Repositories.Get(ctx, a.owner, a.repo) })
	if err != nil {
		return base, err
	}
	base.branch = repo.GetDefaultBranch()
	if base.head, err = a.headOf(ctx, base.branch); err != nil {
		return base, err
	}
	file, err := call(ctx, a, func() (*gh.RepositoryContent, *gh.Response, error) {
		at := &gh.RepositoryContentGetOptions{Ref: base.head.GetSHA()}
		file, _, response, err := a.client().Repositories.GetContents(ctx, a.owner, a.repo, base.path, at)
		return file, response, unlessAbsent(response, err)
	})
	if err != nil {
		return base, err
	}
	if base.head == nil || file.GetType() != "file" {
		return base, fmt.Errorf("the branch %s of %s/%s has no file %s", base.branch, a.owner, a.repo, base.path)
	}
	text, err := file.GetContent()
	base.blob = file.GetSHA()
	base.text = []byte(text)
	return base, err
}

// call makes a request that changes nothing that anyone sees, and so may be repeated.
func call[T any](ctx context.Context, a *api, request func() (T, *gh.Response, error)) (result T, err error) {
	err = a.pace.do(ctx, func() (err error) {
		result, _, err = request()
		return err
	}, nil)
	return result, err
}

func unlessAbsent(response *gh.Response, err error) error {
	if response != nil && response.StatusCode == http.StatusNotFound {
		return nil
	}
	return err
}

// headOf returns nil if there is no such branch.
func (a *api) headOf(ctx context.Context, branch string) (*gh.Commit, error) {
	if a.offline {
		return nil, nil
	}
	ref, err := call(ctx, a, func() (*gh.Reference, *gh.Response, error) {
		ref, response, err := a.client().Git.GetRef(ctx, a.owner, a.repo, "heads/"+branch)
		return ref, response, unlessAbsent(response, err)
	})
	if ref == nil || err != nil {
		return nil, err
	}
	return call(ctx, a, func() (*gh.Commit, *gh.Response, error) {
		return a.client().Git.GetCommit(ctx, a.owner, a.repo, ref.GetObject().GetSHA())
	})
}

// fileChange is a new text of the matrix file, for a branch.
type fileChange struct {
	base    baseFile
	branch  string
	head    *gh.Commit // nil if the branch is new
	text    []byte
	message string
}

// commit moves a branch only forwards: the new commit merges the default branch into it. So GitHub itself refuses if
// someone has pushed in the meantime.
func (a *api) commit(ctx context.Context, c fileChange) error {
	if a.DryRun {
		a.preview("commit to the branch "+c.branch, "")
		return nil
	}
	tree, err := a.createTree(ctx, c)
	if err != nil || tree.GetSHA() == c.head.GetTree().GetSHA() {
		return err
	}
	parents := []*gh.Commit{c.base.head}
	if c.head != nil {
		parents = []*gh.Commit{c.head, c.base.head}
	}
	message := a.redact(c.message) + "\n" + treeTrailer + tree.GetSHA()
	commit, err := call(ctx, a, func() (*gh.Commit, *gh.Response, error) {
		return a.client().Git.CreateCommit(ctx, a.owner, a.repo, &gh.Commit{Message: &message, Tree: tree, Parents: parents}, nil)
	})
	if err != nil {
		return err
	}
	ref := &gh.Reference{Ref: new("refs/heads/" + c.branch), Object: &gh.GitObject{SHA: commit.SHA}}
	return a.send(ctx, "commit to the branch "+c.branch, "", func() (err error) {
		if c.head == nil {
			_, _, err = a.client().Git.CreateRef(ctx, a.owner, a.repo, ref)
		} else {
			_, _, err = a.client().Git.UpdateRef(ctx, a.owner, a.repo, ref, false)
		}
		return err
	}, func() (bool, error) {
		head, err := a.headOf(ctx, c.branch)
		return head.GetSHA() == commit.GetSHA(), err
	})
}

func (a *api) createTree(ctx context.Context, c fileChange) (*gh.Tree, error) {
	content := &gh.Blob{Content: new(base64.StdEncoding.EncodeToString(c.text)), Encoding: new("base64")}
	blob, err := call(ctx, a, func() (*gh.Blob, *gh.Response, error) {
		return a.client().Git.CreateBlob(ctx, a.owner, a.repo, content)
	})
	if err != nil {
		return nil, err
	}
	entries := []*gh.TreeEntry{{Path: &c.base.path, Mode: &c.base.mode, Type: new("blob"), SHA: blob.SHA}}
	return call(ctx, a, func() (*gh.Tree, *gh.Response, error) {
		return a.client().Git.CreateTree(ctx, a.owner, a.repo, c.base.head.GetTree().GetSHA(), entries)
	})
}
