package e2e

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	h "sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testdb.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// glob returns the checkout's files that match pattern, of which there must be some.
func glob(t *testing.T, pattern string) []string {
	t.Helper()
	names, err := fs.Glob(os.DirFS(testdb.Root()), pattern)
	if len(names) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return names
}

// inProse returns the first group of each match of pattern in a page, outside its blocks of code.
func inProse(t *testing.T, page, pattern string) (found []string) {
	t.Helper()
	prose := regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(readPage(t, page), "")
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(prose, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestManualLinksResolve(t *testing.T) {
	t.Parallel()
	dropped := regexp.MustCompile(`[^\pL\pN_ -]`) // as GitHub makes an anchor of a heading
	for _, page := range append(glob(t, "docs/*.md"), "README.md") {
		for _, link := range inProse(t, page, `\]\(([^):]+)\)`) {
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := os.Stat(filepath.Join(testdb.Root(), target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link)
			} else if anchor != "" && !slices.ContainsFunc(inProse(t, target, `(?m)^#+ (.+)`), func(heading string) bool {
				return anchor == strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
			}) {
				t.Errorf("%s links to %s, which has no such heading", page, link)
			}
		}
	}
}

func TestManualIsListedInTheReadme(t *testing.T) {
	t.Parallel()
	for _, page := range glob(t, "docs/*.md") {
		h.Contains(t, readPage(t, "README.md"), "]("+page+")")
	}
}

func TestManualNamesRealSecurityTests(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	for _, file := range glob(t, "e2e/*/*_test.go") {
		source.WriteString(readPage(t, file))
	}
	names := inProse(t, "docs/security.md", `\b(Test[A-Z]\w*)`)
	if len(names) == 0 {
		t.Error("docs/security.md names no test")
	}
	for _, name := range names {
		if !strings.Contains(source.String(), "\nfunc "+name+"(") {
			t.Errorf("docs/security.md names %s, which is in no package under e2e", name)
		}
	}
}
