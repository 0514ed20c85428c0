package manager

import (
	"context"
	"errors"
	"net/http"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// drainingServer moves its callers elsewhere before it stops. The API server keeps its connections to a webhook open
// whatever the Service's endpoints say, and fails a request that meets one as it closes.
type drainingServer struct {
	webhook.Server
	// stopping ends when the process has been asked to stop.
	stopping context.Context
}

// Register implements webhook.Server.
func (s drainingServer) Register(path string, hook http.Handler) {
	s.Server.Register(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.stopping.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		hook.ServeHTTP(w, r)
	}))
}

// StartedChecker implements webhook.Server.
func (s drainingServer) StartedChecker() healthz.Checker {
	started := s.Server.StartedChecker()
	return func(r *http.Request) error {
		if s.stopping.Err() != nil {
			return errors.New("the manager is stopping")
		}
		return started(r)
	}
}

// outlast returns a context that ends some time after ctx.
func outlast(ctx context.Context, delay time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() {
		ctrl.Log.Info("Draining before the stop", "delay", delay)
		time.AfterFunc(delay, cancel)
	})
	return later, cancel
}
