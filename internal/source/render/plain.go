package render

import (
	"context"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// filesRecipe applies files as they are.
type filesRecipe struct {
	names     []string
	namespace string
	// dir is the folder that Argo CD takes them from, if any.
	dir string
	// jsonnet are the files there that Argo CD evaluates, and armguard does not.
	jsonnet []string
}

func (r filesRecipe) render(_ context.Context, root *Root, view *repo.View) product {
	made := product{Namespace: r.namespace}
	for _, name := range r.names {
		file, err := view.File(name)
		if err != nil {
			made.Unrendered = append(made.Unrendered, (&gap{problem: err.Error()}).in(root.survey, "File", name))
			made.leftOut = err.Error()
			continue
		}
		made.Files = append(made.Files, file)
	}
	return made
}

func (r filesRecipe) failed(root *Root, view *repo.View, cause error) product {
	made := r.render(context.Background(), root, view)
	made.leftOut = cause.Error()
	return made
}
