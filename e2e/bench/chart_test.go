package bench

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// The chart brings its own background, since a page's theme may not be the system's.
const chartStyle = `<style>
svg { --page: #fff; --ink: #1f2328; --soft: #59636e; --grid: #d8dee4; --met: #1f6fd0; --missed: #c2570c }
@media (prefers-color-scheme: dark) {
  svg { --page: #0d1117; --ink: #e6edf3; --soft: #9198a1; --grid: #30363d; --met: #4493f8; --missed: #f0883e }
}
text { font: 13px system-ui, sans-serif; fill: var(--ink) }
.title { font-size: 16px; font-weight: 600 } .soft { fill: var(--soft) } .page { fill: var(--page) }
.met { fill: var(--met) } .missed { fill: var(--missed) } .untargeted { fill: var(--soft) }
.grid { stroke: var(--grid) } .even { stroke: var(--soft) }
.must { fill: var(--ink); stroke: var(--page) } .goal { fill: var(--page); stroke: var(--ink); stroke-width: 1.5 }
</style>`

// chart draws each ratio as a bar from 1x, on a logarithmic scale, with its targets.
func chart(all []comparison) string {
	const width, left, right, top, step = 900, 400, 770, 92, 26
	rows := slices.DeleteFunc(slices.Clone(all), func(c comparison) bool { return c.ratio() == 0 })
	low, high := 0.8, 2.0
	for _, c := range rows {
		low, high = min(low, c.ratio()), max(high, c.ratio(), c.goal)
	}
	x := func(ratio float64) float64 { return left + (right-left)*math.Log(ratio/low)/math.Log(high/low) }
	bottom := top + step*len(rows)

	var svg strings.Builder
	put := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	dot := func(class string, x float64, y int) { put(`<circle class="%s" cx="%.1f" cy="%d" r="4"/>`, class, x, y) }
	put(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`, width, bottom+16)
	put(`%s<rect class="page" width="100%%" height="100%%" rx="6"/>`, chartStyle)
	put(`<text class="title" x="16" y="30">How many times better sqlgate is than the better of MCP Toolbox and DBHub</text>`)
	dot("must", 21, 50)
	dot("goal", 121, 50)
	put(`<text class="soft" x="31" y="54">must reach</text><text class="soft" x="131" y="54">goal</text>`)
	put(`<text class="soft" x="185" y="54">Grey bars have no target. The scale is logarithmic.</text>`)
	for _, tick := range []float64{0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000} {
		if class := "grid"; low <= tick && tick <= high {
			if tick == 1 {
				class = "even"
			}
			put(`<path class="%s" d="M%.1f %dV%d"/><text class="soft" x="%.1[2]f" y="%[5]d" text-anchor="middle">%gx</text>`,
				class, x(tick), top-2, bottom, top-8, tick)
		}
	}
	for i, c := range rows {
		y, class, note := top+step*i+step/2, "met", ""
		if c.must == 0 {
			class = "untargeted"
		} else if c.missed() {
			class, note = "missed", " missed"
		}
		label := c.label + " (" + c.unit + ")"
		if strings.HasSuffix(c.label, ordinaryLabel) {
			label = "The same" + ordinaryLabel
		}
		put(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-12, y+4, html.EscapeString(label))
		put(`<rect class="%s" x="%.1f" y="%d" width="%.1f" height="16"/>`, class, x(min(1, c.ratio())), y-8, max(2, math.Abs(x(c.ratio())-x(1))))
		if c.must > 0 {
			dot("goal", x(c.goal), y)
			dot("must", x(c.must), y)
		}
		put(`<text class="%s" x="%d" y="%d">%.2fx%s</text>`, class, right+20, y+4, c.ratio(), note)
	}
	put(`</svg>`)
	return svg.String()
}
