// Package serve is the serve and worker commands. It puts the HTTP server,
// the queue and the sandboxes together, and takes them down in order.
package serve

import (
	"context"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simtbox/simtbox/internal/serve/api"
	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/serve/worker"
)

// RunIfSandbox does a job and exits, if a worker started this process as a
// sandbox. A program that has either command calls it first.
func RunIfSandbox() { worker.ServeIfChild() }

// workerOptions are the flags that both commands have.
type workerOptions struct {
	cluster             queue.Cluster
	slots, cores        int
	warm                worker.WarmLimits
	host, cacheDir      string
	drainTime           time.Duration
	logFormat, logLevel string
}

type serveOptions struct {
	workerOptions
	address, dataDir, tokenFile string
	public                      bool
	origins, trustedProxies     []string
	limits                      api.Limits
	capacity                    queue.Capacity
}

// ServeCommand runs the server until its context ends.
func ServeCommand() *cobra.Command {
	o := &serveOptions{limits: api.DefaultLimits, capacity: queue.DefaultCapacity}
	command := newCommand(o.serve)
	command.Use, command.Short = "serve", "Serve the playground and the HTTP API"
	command.Long = `Serve the playground and the HTTP API. Each job runs in a sandboxed process.

The server listens on loopback. Any other address needs --token-file or --public.`
	command.Example = `  simtbox serve
  simtbox serve --addr :8080 --token-file tokens.txt
  simtbox serve --public --origin https://simt.example.org --trusted-proxy 127.0.0.1`
	flags := command.Flags()
	flags.StringVar(&o.address, "addr", "127.0.0.1:8080", "listen on `HOST:PORT`")
	flags.StringVar(&o.dataDir, "data", "", "keep shares, modules and results in `DIR` (default simtbox in the user's data folder)")
	flags.StringVar(&o.tokenFile, "token-file", "", "admit only clients with a token from `FILE`, which has one on each line")
	flags.BoolVar(&o.public, "public", false, "serve strangers; needs Linux with Landlock and seccomp")
	flags.StringSliceVar(&o.origins, "origin", nil, "a `URL` at which the server is reached, or whose pages may use the API")
	flags.StringSliceVar(&o.trustedProxies, "trusted-proxy", nil, "believe X-Forwarded-For from this `ADDRESS` or CIDR range")
	o.addFlags(flags)
	flags.Var(positive(&o.capacity.Replicas), "nats-replicas", "copies of the queue and the store in a NATS cluster")
	o.addLimitFlags(flags)
	return command
}

// WorkerCommand takes jobs from a server's queue until its context ends.
func WorkerCommand() *cobra.Command {
	o, metricsAddress := &workerOptions{}, ""
	command := newCommand(func(ctx context.Context) error { return o.work(ctx, metricsAddress) })
	command.Use, command.Short = "worker --nats URL", "Take jobs from a server's queue"
	command.Long = "Take jobs from the queue of the servers that use the same NATS cluster. Each job comes with its server's limits."
	command.Example = `  simtbox worker --nats nats://127.0.0.1:4222
  simtbox worker --nats tls://nats.example.org --nats-creds simtbox.creds --jobs 8`
	o.addFlags(command.Flags())
	command.Flags().StringVar(&metricsAddress, "metrics-addr", "", "serve /metrics and /healthz on `HOST:PORT`")
	return command
}

func newCommand(run func(context.Context) error) *cobra.Command {
	command := &cobra.Command{
		Args: cobra.NoArgs, SilenceErrors: true, SilenceUsage: true,
		RunE: func(command *cobra.Command, _ []string) error { return run(command.Context()) },
	}
	command.Flags().SortFlags = false
	return command
}

func (o *workerOptions) addFlags(flags *pflag.FlagSet) {
	// A few more jobs than a small machine has cores, so that endless ones do not hold up the rest.
	const leastSlots = 4
	o.cores, o.drainTime = runtime.GOMAXPROCS(0), 30*time.Second
	flags.IntVar(&o.slots, "jobs", max(leastSlots, o.cores), "jobs that run at once; a server with 0 leaves them to workers")
	flags.Var(positive(&o.cores), "cores", "cores that each job may use")
	o.warm = worker.DefaultWarmLimits
	flags.IntVar(&o.warm.Children, "max-warm", o.warm.Children, "idle sandboxes that are kept for further launches; with 0, each launch gets a fresh one")
	flags.Var(&o.warm.Memory, "max-warm-memory", "memory of those sandboxes together")
	flags.Var(positive(&o.warm.Time), "keep-warm", "time until an idle sandbox ends")
	flags.StringVar(&o.host, "host", "", "`sandbox|native`: whether host code is confined (default $SIMTBOX_HOST, or sandbox)")
	flags.StringVar(&o.cacheDir, "cache", "", "keep precompiled headers in `DIR` (default within the user's cache folder)")
	flags.Var(positive(&o.drainTime), "drain-time", "time for running jobs to finish at shutdown")
	flags.StringVar(&o.logFormat, "log-format", "", "text or json (default text on a terminal, otherwise json)")
	flags.StringVar(&o.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&o.cluster.URL, "nats", "", "use the NATS cluster at `URL` for the queue and the store")
	flags.StringVar(&o.cluster.Credentials, "nats-creds", "", "NATS credentials `FILE`")
	flags.StringVar(&o.cluster.CA, "nats-ca", "", "`FILE` of the authority that signed the NATS server's certificate")
	flags.StringVar(&o.cluster.Certificate, "nats-cert", "", "client certificate `FILE` for NATS")
	flags.StringVar(&o.cluster.Key, "nats-key", "", "key `FILE` of that certificate")
}

func (o *serveOptions) addLimitFlags(flags *pflag.FlagSet) {
	limits, job, capacity := &o.limits, &o.limits.Job, &o.capacity
	flags.Var(&limits.Source, "max-source", "source of one request")
	flags.Var(positive(&limits.Files), "max-files", "source files of one request")
	flags.Var(&job.Module, "max-module", "kernel module")
	flags.Var(&limits.Request, "max-request", "body of a request")
	flags.Var(&job.Answer, "max-answer", "body of an answer")
	flags.Var(&limits.Share, "max-share", "one share")
	flags.Var(positive(&job.CompileTime), "max-compile-time", "time to compile")
	flags.Var(&job.CompileMemory, "max-compile-memory", "memory of each compiler process")
	flags.Var(positive(&job.RunTime), "max-run-time", "time to run")
	flags.Var(&job.HostMemory, "max-host-memory", "memory of a program's host code")
	flags.Var(&job.DeviceMemory, "max-device-memory", "device memory of a job")
	flags.Var(&job.ToolMemory, "max-tool-memory", "memory of the simulator and its checkers, beyond those two")
	flags.Var(&job.Output, "max-output", "standard output and error together")
	flags.Var(&job.Scratch, "max-scratch", "files that a program writes")
	flags.Var(positive(&capacity.Waiting), "max-waiting", "jobs that are accepted and not finished")
	flags.Var(&capacity.WaitingSize, "max-waiting-size", "size of those jobs together")
	flags.Var(&capacity.Stored, "max-stored", "shares, modules and results together")
	flags.Var(positive(&capacity.ResultTTL), "keep-results", "time until a result expires")
	flags.Var(positive(&capacity.ModuleTTL), "keep-modules", "time until a module expires")
	flags.Var(positive(&limits.ClientRate), "max-client-rate", "requests a second from one client")
	flags.Var(positive(&limits.ClientJobs), "max-client-jobs", "unfinished jobs of one client")
	flags.Var(&limits.ClientStored, "max-client-stored", "what one client may add to the store in an hour (default a 20th of --max-stored with --public)")
	flags.Lookup("max-client-stored").DefValue = "0" // The help then gives none.
	flags.Var(positive(&limits.ClientTimeout), "client-timeout", "time that a client may stall in a request or an answer")
}
