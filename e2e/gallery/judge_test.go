package gallery

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
	"github.com/simtbox/simtbox/e2e/servertest"
)

// The judge is part of the page, so its cases are TypeScript, and need `npm ci` in frontend/.
func TestJudgeTellsRightAnswersFromWrong(t *testing.T) {
	t.Parallel()
	server := servertest.Start(t, "--max-client-rate", "1000", "--max-compile-time", "5m", "--max-run-time", "5m")
	frontend := filepath.Join(e2etest.Root(), "frontend")
	// Reading them tells `go test` that the result depends on them.
	sources, _ := filepath.Glob(filepath.Join(frontend, "src", "exercises", "*.ts"))
	for _, source := range sources {
		e2etest.Read(t, source)
	}
	command := e2etest.Command(t, frontend, filepath.Join(frontend, "node_modules", ".bin", "tsx"), "--test", "src/exercises/answers.e2e.ts")
	command.Env = append(os.Environ(), "SIMTBOX_URL="+server.URL)
	t.Log(e2etest.MustSucceed(t, command))
}
