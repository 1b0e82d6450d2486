package bench

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sqlgate/internal/testdb"
)

const (
	perSecond   = "calls/s"
	beginMarker = "<!-- `make bench` writes from here -->"
	endMarker   = "<!-- to here. -->"
)

// report gathers the figures.
type report struct {
	comparisons []comparison
	singles     []single
	bounds      []bound
	engines     []string
	skipped     []string
}

// target is how many times better than the better peer sqlgate must be, and aims to be.
type target struct{ must, goal float64 }

// comparison has sqlgate's figure and then the peers'.
type comparison struct {
	label, unit string
	figures     []figure
	target
}

// single is a figure of sqlgate alone.
type single struct {
	label, unit string
	figure
}

// bound is a cost of sqlgate at a small size and a large one.
type bound struct {
	label, unit  string
	small, large float64
	limit        string
	met          bool
}

func growth(label, unit string, small, large, limit float64) bound {
	return bound{label, unit, small, large, fmt.Sprintf("%gx", limit), large/small <= limit}
}

func (r *report) compared(c comparison) { r.comparisons = append(r.comparisons, c) }

func (r *report) used(engine string) {
	if !slices.Contains(r.engines, engine) {
		r.engines = append(r.engines, engine)
	}
}

// ratio is how many times better sqlgate is than the better peer, rounded down
// so that a miss never looks like its target. With no peer it is 0.
func (c comparison) ratio() float64 {
	var ratios []float64
	for _, peer := range c.figures[1:] {
		ratio := peer.value / c.figures[0].value
		if c.unit == perSecond {
			ratio = 1 / ratio
		}
		ratios = append(ratios, ratio)
	}
	if ratios == nil {
		return 0
	}
	return math.Floor(slices.Min(ratios)*100) / 100
}

func (c comparison) missed() bool { return c.ratio() < c.must }

// cells returns a cell for each of the three servers.
func (c comparison) cells(text func(figure) string) []string {
	cells := []string{"-", "-", "-"}
	for _, f := range c.figures {
		cells[slices.Index([]string{"sqlgate", "Toolbox", "DBHub"}, f.server)] = text(f)
	}
	return cells
}

func (c comparison) verdict() []string {
	if len(c.figures) == 1 {
		return []string{"", "", "", ""}
	}
	cells := []string{fmt.Sprintf("%.2fx", c.ratio()), fmt.Sprintf("%gx", c.must), fmt.Sprintf("%gx", c.goal)}
	switch {
	case c.must == 0:
		return []string{cells[0], "", "", ""}
	case c.missed():
		return append(cells, "**missed**")
	case c.ratio() < c.goal:
		return append(cells, "must met")
	}
	return append(cells, "goal met")
}

func (r *report) markdown(t *testing.T) string {
	t.Helper()
	var against, cpu, alone, bounds [][]string
	for _, c := range r.comparisons {
		against = append(against, slices.Concat([]string{c.label, c.unit}, c.cells(func(f figure) string { return number(f.value) }), c.verdict()))
		if c.figures[0].serverCPU > 0 {
			cpu = append(cpu, append([]string{c.label}, c.cells(figure.cpu)...))
		}
	}
	for _, s := range r.singles {
		alone = append(alone, []string{s.label, s.unit, number(s.value), s.cpu()})
	}
	for _, b := range r.bounds {
		verdict := "**missed**"
		if b.met {
			verdict = "met"
		}
		bounds = append(bounds, []string{b.label, b.unit, number(b.small), number(b.large), fmt.Sprintf("%.2fx", b.large/b.small), b.limit, verdict})
	}
	return r.conditions(t) +
		table("Against the peers", "Work|Unit|sqlgate|Toolbox|DBHub|Times better|Must|Goal|Result", against) +
		table("CPU time of a call, in µs: server + database + load", "Work|sqlgate|Toolbox|DBHub", cpu) +
		table("sqlgate alone", "Work|Unit|Figure|CPU µs: server + database + load", alone) +
		table("Growth", "Work|Unit|Small|Large|Ratio|At most|Result", bounds)
}

func (r *report) conditions(t *testing.T) string {
	t.Helper()
	version := newGate(t).Run(t, "version")
	if commit, err := exec.Command("git", "describe", "--always", "--dirty").Output(); err == nil && *binary == "" {
		version += " (" + strings.TrimSpace(string(commit)) + ", " + runtime.Version() + ")"
	}
	node, err := testdb.Command(t, "node", "--version").Output()
	must(t, err)
	text := fmt.Sprintf("Measured by `make bench` on %s, with the load, the server and the database sharing %d cores (%s) and %.0f GiB.\n"+
		"Versions: %s, MCP Toolbox %s, DBHub %s on Node %s, %s.\n"+
		"Each timing is the median of %d runs, or of %d for a rate against the peers. Pools have %d connections. Rates are at %d callers, and times at one.\n",
		time.Now().Format(time.DateOnly), runtime.NumCPU(), procValue(t, "/proc/cpuinfo", "model name"), procMiB(t, "/proc/meminfo", "MemTotal")/1024,
		version, npmVersion(t, toolboxPackage), npmVersion(t, dbhubPackage), strings.Trim(string(node), "v\n"), strings.Join(r.engines, ", "),
		rounds, rateRounds, *poolSize, usualCallers)
	if r.skipped != nil {
		text += "\n**Skipped**, for want of their data in `../shared/data` or of their engine: " + strings.Join(r.skipped, ", ") + ".\n"
	}
	return text
}

func table(title, header string, rows [][]string) string {
	if rows == nil {
		return ""
	}
	names := strings.Split(header, "|")
	text := "\n### " + title + "\n\n| " + strings.Join(names, " | ") + " |\n|"
	for _, name := range names {
		if name == "Work" || name == "Unit" || name == "Result" {
			text += "---|"
		} else {
			text += "--:|"
		}
	}
	for _, row := range rows {
		text += "\n| " + strings.Join(row, " | ") + " |"
	}
	return text + "\n"
}

// write puts the chart in dir, and the tables between the markers of its page.
func (r *report) write(t *testing.T, dir, tables string) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o750))
	path := filepath.Join(dir, "performance.md")
	page, err := os.ReadFile(path)
	if !os.IsNotExist(err) {
		must(t, err)
	}
	head, rest, begun := strings.Cut(string(page), beginMarker)
	_, tail, ended := strings.Cut(rest, endMarker)
	if begun && !ended {
		t.Fatalf("%s lacks the line %s", path, endMarker)
	}
	const image = "![How many times better sqlgate is than the better peer, for each workload](performance.svg)"
	page = fmt.Appendf(nil, "%s%s\n\n%s\n\n%s\n%s\n%s", head, beginMarker, image, tables, endMarker, strings.TrimPrefix(tail, "\n"))
	must(t, os.WriteFile(path, page, 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "performance.svg"), []byte(chart(r.comparisons)), 0o644))
	fmt.Println("Wrote", path, "and performance.svg.")
}

func (f figure) cpu() string {
	return micros(f.serverCPU) + " + " + micros(f.databaseCPU) + " + " + micros(f.loadCPU)
}

func micros(d time.Duration) string { return number(math.Round(1000 * milliseconds(d))) }

// number has three digits at least, and commas.
func number(n float64) string {
	if n < 100 {
		return strconv.FormatFloat(n, 'g', 3, 64)
	}
	text := strconv.FormatFloat(n, 'f', 0, 64)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}
