package html

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"faultline/internal/record"
	"faultline/internal/reprolock"
	"faultline/reporters/internal/sample"
	"faultline/reporters/internal/view"
)

const (
	crashLink  = `.grid a[href="#cell=` + crashCell + `"]`
	crashTitle = "udf os=debian12 jdk=11 cccl=2.8.5 (latest)✗ failed, new"
	crashCard  = `[id="cause=v1:crash"]`
	focused    = "document.activeElement.hash"
)

func TestInChromium(t *testing.T) {
	browser := chromium(t)
	s := newSite(t)
	night := s.publish("night.html", s.night())
	large := s.publish("large.html", sample.Large(2000))
	step := func(name string, use func(reader)) {
		t.Run(name, func(t *testing.T) { use(reader{t, browser}) })
	}
	for name, on := range map[string]screen{"desktop": desktop, "phone": phone} {
		step(name+"/the top", func(r reader) { r.readsTheTop(on, night) })
		step(name+"/evidence", func(r reader) { r.readsTheEvidence(on, night) })
		step(name+"/probes", func(r reader) { r.opensProbes(on, night) })
		step(name+"/a large grid", func(r reader) { r.movesInALargeGrid(on, large) })
	}
	step("back", func(r reader) { r.goesBack(night) })
	step("links", func(r reader) { r.followsLinksTomorrow(s, night) })
	step("keys", func(r reader) { r.usesTheKeys(night) })
	step("axes", func(r reader) { r.choosesAxes(large) })
	step("copy", func(r reader) { r.copies(s.night(), night) })
	step("contrast", func(r reader) { r.readsInBothSchemes(night) })
	step("unruly text", func(r reader) { r.readsUnrulyText(s) })
	step("small runs", func(r reader) {
		r.open(desktop, s.publish("bare.html", &record.Run{Cells: []record.Cell{sample.Cell("solo", record.Passed)}}), "")
		r.click(".grid a")
		r.sees("#panel-title", "solo✓ passed")
		r.open(desktop, s.publish("empty.html", &record.Run{}), "")
		r.sees("h1, .card", "– Nothing to run")
	})
}

func (r reader) readsTheTop(on screen, page string) {
	r.open(on, page, "")
	r.sees("#summary .item:first-child :is(h2, dd:nth-of-type(2), .command code)",
		"✗ A jvm-crash in udf 3 failed new", "CCCL 2.7.0 is the first bad release", `- {cccl: ">=2.7.0"}`)
	r.expect(`isInView(visible("#summary .command button")[0])`, "true")
	r.sees("#summary .item:nth-child(2) .tag", "1 failed", "ongoing since 4 Jan 2030, 03:00 UTC")
	r.expect(`document.body.innerText.includes("`+lastNight+`")`, "false")
	r.expect("isWiderThanScreen()", "false")
}

func (r reader) readsTheEvidence(on screen, page string) {
	r.open(on, page, "")
	r.sees(`[id="cause=v2:sum"] .tests td`, "Sums.small", "1 != 2", "Sums.large", "<b>9</b> != 8")
	r.click(`.grid a[href="#cell=sql-17-2.13.3"]`)
	r.sees(".failures :is(b, .quote)", "Sums.small", "1 != 2", "Sums.large", "<b>9</b> != 8")
	r.expect("isWiderThanScreen()", "false")
	r.click(".tab:nth-child(2)")
	r.sees("dialog .about", "This file was not there when the page was written: runs/r5/sql-17-2.13.3.log")
	r.click("[name=close]")
	r.sees("dialog")

	r.click(crashCard + " .files a")
	r.sees("dialog mark", crashText)
	r.expect(`isInView(visible("dialog mark")[0])`, "true")
	r.expect(`visible("dialog .log")[0].textContent.includes("compiling\n100%\n")`, "true")
	r.expect(`/^Its last \d+ lines. Open the whole file \(506 kB\)$/.test(texts("dialog .about"))`, "true")
	r.click(".tab:nth-child(3)")
	r.expect(`texts("dialog .log").slice(0, 19)`, "# Problematic frame")
	r.expect("isWiderThanScreen()", "false")
	whole, err := url.Parse(r.eval(`visible("dialog .about a")[0].href`))
	if err != nil {
		r.Fatal(err)
	}
	if text, err := os.ReadFile(whole.Path); err != nil || len(text) < 500_000 {
		r.Errorf("the link to the whole file leads to %s: %v", whole, err)
	}
}

func (r reader) opensProbes(on screen, page string) {
	r.open(on, page, "")
	r.sees(".tally", "8 probes: 3 ✓ good, 4 ✗ bad, 1 ? untestable. Dashed, and not counted: 1 result reused from runs of the matrix. A mark opens its log.")
	r.expect(`texts(".probe:not(.reused)").split("|").sort().join("")`, "?✓✓✓✗✗✗✗")
	r.click(".boundary .probe")
	r.sees("#panel-title, dialog .log", "Probe 3 of 8✗ bad", "built with 2.7.0")
	r.click(".tab:nth-child(2)")
	r.sees("dialog .log", "the probe's crash")
	r.press(kb.Escape)
	r.sees("dialog")
	r.click(".probe.reused")
	r.sees("#panel-title, dialog mark", "Reused from a run of the matrix✗ bad", crashText)
}

func (r reader) movesInALargeGrid(on screen, page string) {
	r.open(on, page, "")
	r.expect(`visible(".grid a").length`, "2000")
	r.expect(`visible(".grid a[tabindex='0']").length`, "1")
	r.expect("isWiderThanScreen()", "false")
	r.eval(`visible(".grid a")[0].focus(), ""`)
	first := r.eval(focused)
	r.press(kb.ArrowDown, kb.ArrowRight, kb.ArrowUp, kb.ArrowLeft)
	r.expect(focused, first)

	// In the far corner, the labels of the cell's row and column are still there, and do not cover it.
	r.eval(`visible(".grid tr:last-child a")[0].focus(), ""`)
	r.press(kb.End)
	const labels = `[document.activeElement, ...visible(".grid tbody tr:last-child th span, .grid thead th:last-child span")]`
	r.expect(labels+".map(isInView).join()", "true,true,true")
	r.eval(`visible("#matrix .scroll")[0].scrollTop = 100, ""`)
	r.expect(`isInView(visible(".grid tbody th span")[0])`, "true")
	r.press(kb.Home)
	r.expect("isInView(document.activeElement)", "true")
}

func (r reader) goesBack(page string) {
	r.open(desktop, page, "")
	r.click(crashLink)
	r.sees("#panel-title", crashTitle)
	r.click(".tab:nth-child(2)")
	r.expect("location.hash", "#cell="+crashCell+"&file=log")
	r.back()
	r.sees("dialog")
	r.expect(focused, "#cell="+crashCell)
	r.eval("history.forward(), ''")
	r.sees("dialog mark", crashText)

	r.click(".tab")
	r.click(".failures a")
	r.expect(`location.hash + isInView(visible('`+crashCard+` h2 a')[0])`, "#cause=v1:crashtrue")
	r.back()
	r.sees("#panel-title", crashTitle)

	// Closing a cell that a link has opened stays on the page.
	r.open(desktop, page, "#cell="+crashCell)
	r.click("[name=close]")
	r.sees("dialog, h1", "✗ Failed")
	r.expect("location.hash", "")
}

func (r reader) followsLinksTomorrow(s site, today string) {
	r.open(desktop, today, "")
	r.click(crashCard + " .bar > a")
	r.expect(`choose("columns", "jdk")`, "jdk cccl")
	r.sees(".grid a:not(.faded) span", "✗ failed A", "✗ failed A", "✗ failed A")
	chosen := r.eval("location.hash")

	// Tomorrow the cells and the axes come in another order, and another cause is the new one.
	run := s.night()
	slices.Reverse(run.Cells)
	slices.Reverse(run.Axes)
	for i := range run.Cells {
		if c := &run.Cells[i]; c.Example == "udf" && c.Past != nil {
			c.Past.Trend = record.TrendOngoing
		}
	}
	run.Cells[0].Failures[0].Trend = record.TrendBack
	run.Cells[0].Failures[1].Trend = record.TrendBack
	tomorrow := s.publish("tomorrow.html", run)
	r.open(desktop, tomorrow, chosen)
	r.sees(".grid thead th", "jdk 21", "jdk 17", "jdk 11")
	r.sees(".grid a:not(.faded) span", "✗ failed B", "✗ failed B", "✗ failed B")
	r.click(".legend [name=all]")
	r.expect(`visible(".grid").length + " " + visible(".faded").length`, "2 0")

	r.open(desktop, tomorrow, "#cause=v1:crash")
	r.expect(`isInView(visible('`+crashCard+` h2 a')[0])`, "true")
	r.open(desktop, tomorrow, "#cell="+crashCell+"&file=log")
	r.sees("dialog mark", crashText)

	r.open(desktop, tomorrow, "#cell=gone")
	r.sees("#notice, dialog", "The link names the cell gone, which this run does not have.")
	r.open(desktop, tomorrow, "#only=v1:gone&columns.udf=gone&rows.udf=%")
	r.expect(`texts("#notice").includes("not on this page") && visible(".grid").length`, "2")
}

func (r reader) usesTheKeys(page string) {
	r.open(desktop, page, "")
	r.eval(`visible("select[name=rows]")[0].focus(), ""`)
	for _, move := range [][2]string{
		{kb.Tab, "11-2.8.5"}, // the first that did not pass
		{kb.ArrowDown, "17-2.8.5"},
		{kb.ArrowRight, "17-2.8.5"},
		{kb.ArrowLeft, "17-2.5.0"},
		{kb.ArrowUp, "11-2.5.0"},
		{kb.End, "11-2.8.5"},
	} {
		r.press(move[0])
		r.expect(focused, "#cell=udf-debian12-"+move[1])
	}
	r.press(kb.Enter)
	r.sees("#panel-title", crashTitle)
	r.press(kb.Escape)
	r.sees("dialog")
	r.press(kb.Tab)
	r.expect("document.activeElement.name", "columns")
}

func (r reader) choosesAxes(page string) {
	r.open(desktop, page, "")
	r.expect(`visible("select").map(each => each.value).join(" ")`, "cuda cccl")
	r.expect(`new Set(visible(".grid a.failed").map(cell => cell.textContent + getComputedStyle(cell).backgroundColor)).size`, "5")
	r.click("[name=hide]")
	r.expect(`visible(".grid a").length`, fmt.Sprint(sample.Large(2000).Count()[record.Failed]))
	r.expect(`choose("rows", "cuda")`, "cccl cuda")
	r.expect(`choose("columns", "cuda")`, "cuda cccl")
	r.expect(`choose("columns", "cccl")`, "cccl cuda")
	r.expect(`choose("rows", "*")`, "cccl *")
	r.expect(`choose("rows", "cccl")`, "os cccl")
	r.sees(".grid thead th", "os linux0", "os linux1", "os linux2", "os linux3")
}

// pasted returns what the clipboard has, by pasting it as a reader would.
func (r reader) pasted() string {
	r.Helper()
	r.eval(`(visible("dialog")[0] ?? document.body).appendChild(document.createElement("textarea")).focus(), ""`)
	r.do(chromedp.KeyEvent(kb.Paste))
	r.expect(`document.activeElement.value !== ""`, "true")
	return r.eval("document.activeElement.value")
}

func (r reader) copies(run *record.Run, page string) {
	want := view.Repro(run, &run.Cells[1])
	r.open(desktop, page, "")
	r.click(crashCard + " > dl .command button")
	r.sees(crashCard+" > dl .command button", "Copied")
	if got := r.pasted(); got != want {
		r.Errorf("the cause's command is\n%s, want\n%s", got, want)
	}

	// The browser packs this lock itself. A page that is served over plain HTTP has no clipboard API.
	r.open(desktop, page, "#cell="+crashCell)
	r.eval(`Object.defineProperty(navigator, "clipboard", {value: undefined}), ""`)
	r.click("dialog .command button")
	r.sees("dialog .command button", "Copied")
	words, packed, _ := strings.Cut(r.pasted(), "--lock ")
	lock, err := reprolock.Parse(packed)
	if err != nil || !strings.HasPrefix(want, words) || lock.JSON() != reprolock.New(&run.Cells[1]).JSON() {
		r.Errorf("the cell's command is %s with %+v (%v)", words, lock, err)
	}
}

func (r reader) readsInBothSchemes(page string) {
	for _, scheme := range []string{"dark", "light"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(r.browser, emulation.SetEmulatedMedia, media); err != nil {
			r.Fatal(err)
		}
		r.open(desktop, page, "#only=v1:crash&cell="+crashCell+"&file=log")
		r.sees("dialog mark", crashText)
		r.eval(fmt.Sprintf(`for (let i = 0; i < %d; i++) document.body.append(el("p", {className: "failed hue" + i}, "A")); ""`, hues))
		r.expect(`luminance(getComputedStyle(document.body).backgroundColor) < 0.5`, fmt.Sprint(scheme == "dark"))
		r.expect("faintText()", "")
	}
}

func (r reader) readsUnrulyText(s site) {
	run := sample.Everywhere(sample.Unruly)
	run.Cells[0].Log = "runs/r5/unruly.log"
	run.Bisects[0].Trail[0].Log = run.Cells[0].Log
	s.put(run.Cells[0].Log, sample.Unruly)
	r.open(phone, s.publish("unruly.html", run), "")
	const isInert = `[...document.querySelectorAll("script, img, [onerror], [href^=javascript]")].map(node => node.localName).join() + " " +
		(document.title !== "run" && texts("dialog").includes("<img src=x onerror="))`
	for _, clicks := range [][]string{{".grid a.failed"}, {".tab:nth-child(2)"}, {"[name=close]", ".probe"}} {
		for _, selector := range clicks {
			r.click(selector)
		}
		r.expect(isInert, "script,script true")
	}
	r.expect(`texts("dialog .log").includes("</script></details><img")`, "true")
	r.expect("isWiderThanScreen()", "false")
}
