package git

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"clawd/resolve/git/gittest"
	"clawd/schema"
	"clawd/schema/testkit"
)

func TestResolve(t *testing.T) {
	w := newWorld(t)
	first, second, tip := w.commit(), w.commit(), w.commit()
	w.git("tag", "-a", "-m", "release", "v1", first)
	w.git("tag", "-a", "-m", "a tag of a tag", "stable", "v1")
	w.git("tag", "fix", first)
	w.git("branch", "fix/T-1", second)
	w.git("branch", "both", first)
	w.git("tag", "both", second)
	w.git("update-ref", "refs/pull/7/head", second)

	for version, hook := range map[string]gittest.Hook{"v2": nil, "v0": gittest.ProtocolV0} {
		w.SetHook(hook)
		c := w.client()
		for src, want := range map[schema.Source]Resolved{
			{}:                                  {Rev: tip},
			{Ref: "main", Dir: "a"}:             {tip, "main", "a"},
			{Ref: "v1"}:                         {first, "v1", ""},
			{Ref: "stable"}:                     {first, "stable", ""},
			{Ref: "refs/tags/both"}:             {second, "refs/tags/both", ""},
			{Ref: "refs/pull/7/head"}:           {second, "refs/pull/7/head", ""},
			{Ref: "main", Rev: first}:           {first, "main", ""},
			{RefAndDir: "fix/T-1/skills/a"}:     {second, "fix/T-1", "skills/a"},
			{RefAndDir: "fix/T-1"}:              {second, "fix/T-1", ""},
			{RefAndDir: "fix/T-12/a"}:           {first, "fix", "T-12/a"},
			{RefAndDir: "HEAD/a"}:               {tip, "HEAD", "a"},
			{RefAndDir: "refs/heads/fix/T-1/a"}: {second, "refs/heads/fix/T-1", "a"},
			{RefAndDir: first + "/a/b"}:         {first, "", "a/b"},
			{RefAndDir: "main/a", Rev: second}:  {second, "main", "a"},
			{Rev: strings.ToUpper(first)}:       {Rev: first},
		} {
			src.URL = w.url()
			if got, err := c.Resolve(t.Context(), src); got != want || err != nil {
				t.Errorf("%s: %+v gives %+v, %v; want %+v", version, src, got, err, want)
			}
		}
		for src, want := range map[schema.Source]string{
			{Ref: "mian"}:            `Did you mean "main"?`,
			{RefAndDir: "mian/a"}:    `Did you mean "main"?`,
			{Ref: "nothing-like-it"}: "both, fix/T-1, main",
			{Ref: "both"}:            "?ref=refs/tags/both",
			{Ref: tip[:8]}:           "?rev=" + tip,
			{Ref: "0123abc"}:         "give its full id",
			{Rev: tip[:8]}:           "not a full commit id",
		} {
			src.URL = w.url()
			_, err := c.Resolve(t.Context(), src)
			testkit.WantError(t, err, want)
		}
	}
}

func TestPastedURLs(t *testing.T) {
	w := newWorld(t)
	rev := w.commit()
	w.git("branch", "fix/T-1")
	w.commit()
	w.options.Mirrors = files{"https://github.com": w.URL, "https://gitlab.com": w.URL}
	for _, pasted := range []string{
		"https://github.com/o/r/tree/fix/T-1/skills/a",
		"https://github.com/o/r/tree/fix%2FT-1/skills/a/",
		"https://gitlab.com/o/r/-/tree/fix/T-1/skills/a?ref_type=heads",
		"git+https://github.com/o/r.git?ref=fix/T-1&dir=skills/a",
	} {
		src, err := schema.ParseSource(pasted, "/", w.home)
		testkit.Must(t, err)
		if got, err := w.client().Resolve(t.Context(), src); got != (Resolved{rev, "fix/T-1", "skills/a"}) {
			t.Errorf("%s gives %+v, %v", pasted, got, err)
		}
	}
}

func TestNoDefaultBranch(t *testing.T) {
	w := newWorld(t)
	w.git("config", "core.bare", "true")
	_, err := w.install(w.url())
	testkit.WantError(t, err, w.url(), "is empty")

	w.must(w.CommitTo("o/r", "trunk", files{"a": "1"}))
	_, err = w.install(w.url())
	testkit.WantError(t, err, "no default branch", "trunk")
}

func TestListingIgnoresOtherRefs(t *testing.T) {
	w := newWorld(t)
	rev := w.commit()
	var packed strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&packed, "%s refs/tags/t%05d\n", rev, i)
	}
	testkit.Write(t, w.Path("o/r"), files{"packed-refs": packed.String()})
	var sent atomic.Int64
	w.SetHook(gittest.Rewrite(func(body []byte) []byte {
		sent.Add(int64(len(body)))
		return body
	}))
	got, err := w.client().Resolve(t.Context(), schema.Source{URL: w.url(), Ref: "t00042"})
	if got.Rev != rev || err != nil || sent.Load() > 100 {
		t.Errorf("got %+v, %v, in %d bytes", got, err, sent.Load())
	}
	w.wantRequests(1)
}

func TestMissingRepositoryIsNamed(t *testing.T) {
	w := newWorld(t)
	_, err := w.install(w.URL + "/o/deleted")
	testkit.WantError(t, err, w.URL+"/o/deleted", "private or does not exist (404", "credential helper")

	w.commit()
	w.SetHook(gittest.Status(http.StatusOK, "Content-Type", "text/html"))
	_, err = w.install(w.url())
	testkit.WantError(t, err, w.url(), "web page")
}
