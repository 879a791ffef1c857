package html

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// chromium starts a browser that can reach no host, and returns its context.
func chromium(t *testing.T) context.Context {
	t.Helper()
	var path string
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if found, err := exec.LookPath(name); err == nil {
			path = found
		}
	}
	if path == "" {
		t.Skip("no chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.NoSandbox,
		chromedp.DisableGPU,
		chromedp.StartTimeout(patience),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Env("DBUS_SYSTEM_BUS_ADDRESS=disabled:", "DBUS_SESSION_BUS_ADDRESS=disabled:"))
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// patience is how long a busy machine may take for one step. A step that works does not wait for it.
const patience = time.Minute

type screen struct{ width, height int64 }

var (
	desktop = screen{1280, 800}
	phone   = screen{390, 750}
)

// reader uses the browser's one tab with a real mouse and keyboard.
type reader struct {
	*testing.T
	browser context.Context
}

func (r reader) do(steps ...chromedp.Action[chromedp.Void]) {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.browser, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		r.Fatal(err)
	}
}

// open loads a page from the disk, as one who follows a link to it.
func (r reader) open(on screen, path, fragment string) {
	r.Helper()
	// With a new query the page is loaded anew, and not only scrolled.
	address := (&url.URL{Scheme: "file", Path: path, RawQuery: rand.Text()}).String() + fragment
	r.do(chromedp.EmulateViewport(on.width, on.height), chromedp.Navigate(address))
	helpers, err := os.ReadFile("testdata/look.js")
	if err != nil {
		r.Fatal(err)
	}
	r.eval(string(helpers))
}

// eval returns the value of a script as text. It may use testdata/look.js.
func (r reader) eval(script string) string {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.browser, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[any](script, chromedp.EvalAwaitPromise))
	if err != nil {
		r.Fatalf("%s: %v", script, err)
	}
	return fmt.Sprint(value)
}

// expect waits until a script has a value, since the page unpacks a panel in the background.
func (r reader) expect(script, want string) {
	r.Helper()
	deadline := time.Now().Add(patience / 6)
	for got := r.eval(script); got != want; got = r.eval(script) {
		if time.Now().After(deadline) {
			r.Fatalf("%s\n got: %s\nwant: %s", script, got, want)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// sees waits until the visible elements that a selector matches have these texts.
func (r reader) sees(selector string, texts ...string) {
	r.Helper()
	r.expect(fmt.Sprintf("texts(%q)", selector), strings.Join(texts, "|"))
}

// click clicks the middle of the first element that a selector matches, whatever lies on top there.
func (r reader) click(selector string) {
	r.Helper()
	r.expect(fmt.Sprintf("visible(%q).length > 0", selector), "true")
	var x, y float64
	if _, err := fmt.Sscan(r.eval(fmt.Sprintf("middleOf(%q)", selector)), &x, &y); err != nil {
		r.Fatal(err)
	}
	r.do(chromedp.MouseClickXY(x, y))
}

func (r reader) press(keys ...string) {
	r.Helper()
	for _, key := range keys {
		r.do(chromedp.KeyEvent(key))
	}
}

func (r reader) back() {
	r.Helper()
	r.eval("history.back(), ''")
}
