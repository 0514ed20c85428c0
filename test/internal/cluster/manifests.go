package cluster

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func parse(text string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text))
	for {
		obj := &unstructured.Unstructured{}
		if err := decoder.Decode(&obj.Object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(obj.Object) > 0 {
			objects = append(objects, obj)
		}
	}
}

// parseFiles reads the files that match a pattern, of which there must be some.
func parseFiles(pattern string) ([]*unstructured.Unstructured, error) {
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		return nil, errors.Join(err, fmt.Errorf("no file matches %s", pattern))
	}
	var all []*unstructured.Unstructured
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		objects, err := parse(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		all = append(all, objects...)
	}
	return all, nil
}

func (c *Cluster) kustomize(ctx context.Context, dir string) ([]*unstructured.Unstructured, error) {
	text, err := c.output(ctx, c.tool("kustomize"), "build", dir)
	if err != nil {
		return nil, err
	}
	return parse(text)
}

func (c *Cluster) create(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, obj := range objects {
		if err := client.IgnoreAlreadyExists(c.Admin.Create(ctx, obj)); err != nil {
			return fmt.Errorf("creating %s %s: %w", obj.GetKind(), obj.GetName(), err)
		}
	}
	return nil
}

// replace is create that overwrites what exists, but keeps its labels.
func (c *Cluster) replace(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, obj := range objects {
		stored := obj.DeepCopy()
		err := c.Admin.Get(ctx, client.ObjectKeyFromObject(obj), stored)
		if apierrors.IsNotFound(err) {
			err = c.create(ctx, obj)
		} else if err == nil {
			obj.SetResourceVersion(stored.GetResourceVersion())
			obj.SetLabels(labels.Merge(stored.GetLabels(), obj.GetLabels()))
			err = c.Admin.Update(ctx, obj)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pointAt replaces the Service in a webhook's clientConfig with the process, since no pod runs here.
func (c *Cluster) pointAt(p *Process, webhook map[string]any) {
	path, _, _ := unstructured.NestedString(webhook, "clientConfig", "service", "path")
	webhook["clientConfig"] = map[string]any{
		"url":      "https://" + p.WebhookAddress() + path,
		"caBundle": base64.StdEncoding.EncodeToString(c.authorities),
	}
}

func webhooksOf(configuration *unstructured.Unstructured) []map[string]any {
	var webhooks []map[string]any
	items, _ := configuration.Object["webhooks"].([]any)
	for _, item := range items {
		webhooks = append(webhooks, item.(map[string]any))
	}
	return webhooks
}

func (c *Cluster) waitForCRDs(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		// This lists them once, where `kubectl wait` would watch each in turn.
		states, err := c.Kubectl(ctx, "", "get", "crd", "--output", `jsonpath={range .items[*]}[{.status.conditions[?(@.type=="Established")].status}]{end}`)
		return err == nil && strings.ReplaceAll(states, "[True]", "") == "", nil
	})
}
