package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// openTraceViewer loads that of chrome://tracing. Debian's Chromium is built without it, but Go has a copy for its own traces.
func openTraceViewer(t *testing.T) *page {
	t.Helper()
	root := strings.TrimSpace(e2etest.MustSucceed(t, exec.CommandContext(t.Context(), "go", "env", "GOROOT")))
	files := http.NewServeMux()
	files.Handle("/", http.FileServer(http.Dir(filepath.Join(root, "src/internal/trace/traceviewer/static"))))
	files.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><link rel="icon" href="data:,"><script src="webcomponents.min.js"></script>
			<link rel="import" href="trace_viewer_full.html"><body>`)
	})
	server := httptest.NewServer(files)
	t.Cleanup(server.Close)
	p := browse(t, server.URL)
	p.tolerated = "slider-vertical"
	p.do(chromedp.Evaluate[chromedp.Void](`new Promise((done) => HTMLImports.whenReady(() => done()))`, chromedp.EvalAwaitPromise))
	return p
}

func TestChromiumsViewerShowsPipesAndArrows(t *testing.T) {
	file := filepath.Join(t.TempDir(), "trace.json")
	if result := e2etest.Run(t, e2etest.Root(), "run", "--trace", file, "kernels/hybrid/4_queues.asc"); result.Stdout != "PASS\n" {
		t.Fatal(result)
	}
	p := openTraceViewer(t)
	shown := eval[struct{ Warnings, Rows, Arrows []string }](p, `async (trace) => {
		const view = document.createElement("tr-ui-timeline-view"), model = new tr.Model();
		view.track_view_container = Object.assign(document.createElement("track-view-container"), { id: "track_view_container" });
		Polymer.dom(view).appendChild(view.track_view_container);
		view.globalMode = true;
		view.style.cssText = "position: absolute; inset: 0";
		Polymer.dom(document.body).appendChild(view);
		new tr.importer.Import(model).importTraces([trace]);
		view.model = model;
		const redraw = async () => { for (let i = 0; i < 10; i++) await new Promise(requestAnimationFrame); };
		await redraw();
		const core = view.model.getAllProcesses().find((group) => group.name === "Pipes of core 1, in logical time");
		const viewport = view.trackView.viewport;
		viewport.selectedFlowEvents = new Set(["sync"]);
		const transform = viewport.currentDisplayTransform.clone();
		transform.xSetWorldBounds(core.bounds.min - 0.2, core.bounds.max + 0.2, view.trackView.viewWidth_);
		viewport.setDisplayTransformImmediately(transform);
		await redraw();
		const end = (slice) => slice.parentContainer.name + " " + slice.title;
		return {
			Warnings: view.model.importWarnings.map((warning) => warning.message),
			Rows: Object.values(core.threads).sort(tr.model.Thread.compare).map((row) => row.name + " " + row.sliceGroup.topLevelSlices.length),
			Arrows: view.model.flowEvents.filter((arrow) => arrow.startSlice.parentContainer.parent === core)
				.map((arrow) => end(arrow.startSlice) + " > " + end(arrow.endSlice)),
		};
	}`, e2etest.Read(t, file))
	p.saveScreenshot("trace")

	if len(shown.Warnings) > 0 {
		t.Errorf("the viewer warns: %q", shown.Warnings)
	}
	// Each of six tiles is handed on twice, and all but the last two come back twice.
	if want := []string{"blocks 1", "S 1", "MTE2 16", "V 34", "MTE3 18"}; !slices.Equal(shown.Rows, want) {
		t.Errorf("the rows and their slices are %q, want %q", shown.Rows, want)
	}
	astray := func(arrow string) bool { return !regexp.MustCompile("hand over .* > .* take over").MatchString(arrow) }
	const copiedIn = "MTE2 hand over MTE2_V (4_queues.asc:25) > V take over MTE2_V (4_queues.asc:28)"
	if len(shown.Arrows) != 20 || !slices.Contains(shown.Arrows, copiedIn) || slices.ContainsFunc(shown.Arrows, astray) {
		t.Errorf("the arrows are %q", shown.Arrows)
	}
}
