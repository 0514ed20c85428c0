package cluster

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
)

// AwaitCached returns once a ready guard's cache has an object that was just written. The guard finds some objects by
// what they point at, which it cannot ask the API server, so a later verdict would else depend on timing. After a dry
// run, and for a kind whose cache has no metric, it returns at once.
func (g *Guard) AwaitCached(ctx context.Context, obj *unstructured.Unstructured) error {
	if obj.GetResourceVersion() == "" {
		return nil
	}
	written, err := strconv.ParseFloat(obj.GetResourceVersion(), 64)
	if err != nil {
		return err
	}
	series := regexp.MustCompile(`armguard_cache_resource_version\{kind="` + obj.GetKind() + `"\} (\S+)`)
	err = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		metrics, err := g.Metrics(ctx)
		match := series.FindStringSubmatch(metrics)
		if match == nil {
			return true, err
		}
		cached, err := strconv.ParseFloat(match[1], 64)
		return cached >= written, err
	})
	if err != nil {
		return fmt.Errorf("waiting for %s to cache %s %s: %w", g.Name, obj.GetKind(), obj.GetName(), err)
	}
	return nil
}
