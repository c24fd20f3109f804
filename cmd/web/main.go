// Command web serves the playground and the HTTP API. It is `simtbox serve` by itself.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/simtbox/simtbox/internal/serve"
)

// exitFailure is simtbox's status for wrong usage and for its own failures.
const exitFailure = 125

func main() {
	serve.RunIfSandbox()
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restoreSignals)
	command := serve.ServeCommand()
	command.Use = "web"
	if err := command.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "web:", err)
		os.Exit(exitFailure)
	}
}
