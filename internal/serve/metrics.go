package serve

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/simtbox/simtbox/internal/serve/queue"
	"github.com/simtbox/simtbox/internal/serve/worker"
)

func newRegistry(store *queue.Store) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), storeCollector(store))
	return registry
}

func storeCollector(store *queue.Store) prometheus.CollectorFunc {
	waiting := prometheus.NewDesc("simtbox_jobs_waiting", "Jobs that are accepted and not finished.", nil, nil)
	stored := prometheus.NewDesc("simtbox_stored_bytes", "What the store holds.", []string{"kind"}, nil)
	return func(metrics chan<- prometheus.Metric) {
		ctx, stop := context.WithTimeout(context.Background(), 2*time.Second)
		defer stop()
		usage, err := store.Usage(ctx)
		if err != nil { // The other metrics matter all the more in an outage.
			return
		}
		metrics <- prometheus.MustNewConstMetric(waiting, prometheus.GaugeValue, float64(usage.Waiting))
		for kind, size := range map[string]queue.Size{"shares": usage.Shares, "modules": usage.Modules, "results": usage.Results} {
			metrics <- prometheus.MustNewConstMetric(stored, prometheus.GaugeValue, float64(size), kind)
		}
	}
}

// observeJobs makes a queue.Worker's Finished.
func observeJobs(registry *prometheus.Registry, log *slog.Logger) func(*queue.Job, queue.Result, time.Duration, int) {
	metrics := promauto.With(registry)
	finished := metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "simtbox_jobs_total", Help: "Jobs that this worker finished.",
	}, []string{"kind", "status"})
	durations := metrics.NewHistogramVec(prometheus.HistogramOpts{
		Name: "simtbox_job_duration_seconds", Help: "Time from taking a job to storing its result.",
	}, []string{"kind"})
	redelivered := metrics.NewCounter(prometheus.CounterOpts{
		Name: "simtbox_jobs_redelivered_total", Help: "Jobs that this worker finished after another attempt was lost.",
	})
	return func(job *queue.Job, result queue.Result, took time.Duration, delivery int) {
		status := string(result.Status)
		if result.Code >= http.StatusInternalServerError {
			status = "error"
		} else if result.Code != http.StatusOK {
			status = "refused"
		}
		finished.WithLabelValues(string(job.Kind), status).Inc()
		durations.WithLabelValues(string(job.Kind)).Observe(took.Seconds())
		if delivery > 1 {
			redelivered.Inc()
		}
		log.Info("job", "job", queue.ShortID(job.ID), "kind", job.Kind, "status", status, "ms", took.Milliseconds(), "delivery", delivery)
	}
}

func observeWarmChildren(registry *prometheus.Registry, sandboxes *worker.Runner) {
	count := prometheus.NewDesc("simtbox_warm_children", "Idle sandboxes that are kept for further launches.", nil, nil)
	memory := prometheus.NewDesc("simtbox_warm_bytes", "The memory of those sandboxes.", nil, nil)
	launches := prometheus.NewDesc("simtbox_warm_launches_total", "Launches that were given to one of those sandboxes.", nil, nil)
	registry.MustRegister(prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		metrics <- prometheus.MustNewConstMetric(launches, prometheus.CounterValue, float64(sandboxes.WarmLaunches()))
		children, size := sandboxes.Idle()
		metrics <- prometheus.MustNewConstMetric(count, prometheus.GaugeValue, float64(children))
		metrics <- prometheus.MustNewConstMetric(memory, prometheus.GaugeValue, float64(size))
	}))
}

// serveMetrics is all the HTTP that a worker has.
func serveMetrics(address string, registry *prometheus.Registry, store *queue.Store, log *slog.Logger) (stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--metrics-addr: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if err := store.Health(); err == nil {
			_, _ = fmt.Fprintln(w, "ok")
		} else {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		}
	})
	web := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
	go func() { _ = web.Serve(listener) }()
	log.Info("serving metrics", "url", pageURL(listener.Addr().(*net.TCPAddr)))
	return func() { _ = web.Close() }, nil
}
