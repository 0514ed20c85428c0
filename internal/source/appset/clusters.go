package appset

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// The label that makes a Secret a cluster of Argo CD, and the cluster that Argo CD runs in.
const (
	SecretTypeLabel = "argocd.argoproj.io/secret-type"
	ClusterType     = "cluster"
	LocalName       = "in-cluster"
	LocalServer     = "https://kubernetes.default.svc"
)

// Cluster is one that is registered with Argo CD, without its credentials.
type Cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
	// IsListed is set if it comes from the configuration, which may say less than its Secret does.
	IsListed bool
}

func (r *run) clusters(g generator) ([]parameters, error) {
	var spec struct {
		Selector metav1.LabelSelector
		Values   map[string]string
		FlatList bool
	}
	if problem := g.decode(&spec); problem != nil {
		return nil, problem
	}
	selector, err := metav1.LabelSelectorAsSelector(r.plainSelector(spec.Selector))
	if err != nil {
		return nil, failure(g.path().Child("selector"), "its selector of clusters is not valid")
	}
	selected, isWhole := r.selectClusters(selector, g)
	if spec.FlatList && !isWhole {
		return nil, nil
	}

	var found []parameters
	for _, cluster := range selected {
		each := r.parametersOf(cluster, g)
		if err := r.addValues(each.values, spec.Values, g); err != nil {
			return nil, err
		}
		found = append(found, each)
	}
	if !spec.FlatList {
		return found, nil
	}
	flat := parameters{Origin: Origin{Key: keyOf(g.at)}}
	var list []map[string]any
	for _, each := range found {
		list = append(list, each.values)
	}
	flat.values = map[string]any{"clusters": list}
	return []parameters{flat}, nil
}

func (r *run) plainSelector(selector metav1.LabelSelector) *metav1.LabelSelector {
	for key, value := range selector.MatchLabels {
		selector.MatchLabels[key] = r.Plain(value)
	}
	for _, requirement := range selector.MatchExpressions {
		for i, value := range requirement.Values {
			requirement.Values[i] = r.Plain(value)
		}
	}
	return &selector
}

// labelledCluster has the label of a cluster's Secret, and in plain all its labels as a selector sees them.
type labelledCluster struct {
	Cluster
	plain labels.Set
}

func (r *run) labelledClusters() ([]labelledCluster, error) {
	clusters, err := r.Clusters()
	labelled := make([]labelledCluster, len(clusters))
	for i, cluster := range clusters {
		cluster.Labels = labels.Merge(cluster.Labels, labels.Set{SecretTypeLabel: ClusterType})
		labelled[i] = labelledCluster{Cluster: cluster, plain: labels.Set{}}
		for key, value := range cluster.Labels {
			labelled[i].plain[key] = r.Plain(value)
		}
	}
	return labelled, err
}

// selectClusters returns one for each name. The local cluster needs no Secret, and then has no labels at all.
func (r *run) selectClusters(selector labels.Selector, g generator) (selected []Cluster, isWhole bool) {
	known, err := r.registered()
	isWhole = err == nil
	lack := func(problem *Problem) {
		problem.NeedsClusters, isWhole = true, false
		r.note(problem)
	}
	if err != nil {
		lack(unknown(g.path(), "%v", err))
	}
	seen := map[string]bool{}
	hasLocal := false
	for _, cluster := range known {
		if seen[cluster.Name] || !selector.Matches(cluster.plain) {
			continue
		}
		seen[cluster.Name] = true
		hasLocal = hasLocal || r.Plain(cluster.Server) == LocalServer
		if cluster.IsListed && cluster.Annotations == nil && r.readsAnnotations {
			lack(unknown(g.path(), "it reads annotations, and the configuration gives the cluster %.100q none", cluster.Name))
			continue
		}
		selected = append(selected, cluster.Cluster)
	}
	if isWhole && !hasLocal && selector.Empty() {
		selected = append(selected, Cluster{Name: LocalName, Server: LocalServer, IsListed: true})
	}
	if !isWhole || slices.ContainsFunc(selected, func(cluster Cluster) bool { return cluster.IsListed }) {
		r.assumptions++
	}
	return selected, isWhole
}

func (r *run) parametersOf(cluster Cluster, g generator) parameters {
	values := map[string]any{"name": cluster.Name, "nameNormalized": normalize(cluster.Name), "server": cluster.Server, "project": cluster.Project}
	metadata, prefix := values, "metadata."
	if r.isGo && cluster.Labels != nil {
		metadata, prefix = map[string]any{}, ""
		values["metadata"] = metadata
	}
	r.addTexts(metadata, prefix+"labels", cluster.Labels)
	r.addTexts(metadata, prefix+"annotations", cluster.Annotations)
	return parameters{values: values, Origin: Origin{Key: keyOf(g.at) + " with the cluster " + r.Plain(cluster.Name)}}
}
