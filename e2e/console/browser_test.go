// Package console tests the web console in Chromium, against the built binary.
package console

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"sqlgate/e2e/harness"
	"sqlgate/internal/testdb"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// page is a browser tab. An exception or a breach of the security policy in it fails the test.
type page struct {
	t   *testing.T
	ctx context.Context
}

func newPage(t *testing.T) *page {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testdb.Program(t, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(2*time.Minute))
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watching sync.WaitGroup
	t.Cleanup(func() { closeTab(); stop(); watching.Wait() })

	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for m, err := range messages {
			if err == nil && m.Source != "network" && (m.IsException() || m.Type == "error") {
				t.Errorf("the browser reports: %v", m)
			}
		}
	})
	p := &page{t, ctx}
	p.do(chromedp.EmulateViewport(1360, 860))
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, time.Minute)
	defer cancel()
	p.check(chromedp.Do(ctx, steps...))
}

func (p *page) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("%v; the page says:\n%s", err, eval[string](p, "document.body.innerText"))
	}
}

func eval[T any](p *page, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// signIn opens the link that `demo` prints.
func (p *page) signIn(base, token string) {
	p.t.Helper()
	p.do(chromedp.Navigate(base + "/console#token=" + token))
	p.wait("h1", "Databases")
}

func (p *page) open(view string) {
	p.t.Helper()
	p.click("nav a", view)
	p.wait("h1", view)
}

// find returns JavaScript for the first visible element that holds text.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
}

// wait waits until nothing is loading and some element holds text.
func (p *page) wait(selector, text string) {
	p.t.Helper()
	_, err := chromedp.Run(p.ctx, chromedp.Poll[bool](`!document.querySelector("[aria-busy]") && !!`+find(selector, text),
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(time.Minute)))
	if err != nil {
		p.check(fmt.Errorf("waiting for %q in %s: %w", text, selector, err))
	}
}

// click works a link or button by keyboard, so every test shows that it can be done.
func (p *page) click(selector, text string) {
	p.t.Helper()
	p.wait(selector, text)
	eval[bool](p, find(selector, text)+".focus(), true")
	p.pressEnter()
}

// pressEnter sends the key and its character as one event. chromedp sends two,
// and the second can land wherever the first has moved the focus.
func (p *page) pressEnter() {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: "keyDown", Key: "Enter", Code: "Enter", Text: "\r", WindowsVirtualKeyCode: 13,
	})
	p.check(err)
}

// set gives a control a value, and leaves the focus in it.
func (p *page) set(name, value string) {
	p.t.Helper()
	eval[bool](p, fmt.Sprintf(`{ const c = document.querySelector(%q); c.focus(); c.value = %q;
		c.dispatchEvent(new Event(c.options ? "change" : "input")) }`, fmt.Sprintf("[name=%q], [id=%[1]q]", name), value))
}

// enter sets a field and submits its form.
func (p *page) enter(name, value string) {
	p.t.Helper()
	p.set(name, value)
	p.pressEnter()
}

func (p *page) texts(selector string) []string {
	p.t.Helper()
	return eval[[]string](p, fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent)", selector))
}

// shoot saves the view, light and dark, if SQLGATE_SCREENSHOTS names a folder.
func (p *page) shoot(name string) {
	p.t.Helper()
	dir := os.Getenv("SQLGATE_SCREENSHOTS")
	if dir == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		p.check(err)
		eval[float64](p, "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
		png, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		p.check(err)
		p.check(os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), png, 0o600))
	}
}
