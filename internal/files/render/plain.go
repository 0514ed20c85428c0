package render

import (
	"context"

	"github.com/capz-armguard/armguard/internal/files/repo"
)

// filesRecipe applies files as they are.
type filesRecipe struct {
	names     []string
	namespace string
}

func (r filesRecipe) render(_ context.Context, root *Root, view *repo.View) product {
	made := product{Namespace: r.namespace}
	for _, name := range r.names {
		file, err := view.File(name)
		if err != nil {
			made.Sources = append(made.Sources, (&gap{problem: err.Error()}).in(root.survey, "File", name))
			continue
		}
		made.Files = append(made.Files, file)
	}
	return made
}

func (r filesRecipe) failed(root *Root, view *repo.View, _ error) product {
	return r.render(context.Background(), root, view)
}
