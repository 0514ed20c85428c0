package facts

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// item is a pointer to one entry of a list.
type item interface {
	comparable
	// key is in lower case. It orders the list, and is empty for an entry that no rule reads.
	key() string
}

// List is the pages of an answer, joined. Its order does not depend on Azure's.
type List[T item] struct {
	Value []T `json:"value"`

	byKey map[string]T
}

// pages is a List of any type.
type pages interface {
	addPage(text []byte) error
	member(id string) any
}

func (l *List[T]) addPage(text []byte) error {
	var page struct {
		Value []T `json:"value"`
	}
	if err := json.Unmarshal(text, &page); err != nil {
		return err
	}
	if l.byKey == nil {
		l.byKey = map[string]T{}
	}
	var null T
	for _, entry := range page.Value {
		if entry == null || entry.key() == "" {
			continue
		}
		if whole, isTrimmed := any(entry).(trimmer); isTrimmed {
			whole.trim()
		}
		l.byKey[entry.key()] = entry
	}
	l.Value = make([]T, 0, len(l.byKey))
	for _, key := range slices.Sorted(maps.Keys(l.byKey)) {
		l.Value = append(l.Value, l.byKey[key])
	}
	return nil
}

// Find returns the entry with a key, in any letter case, or nil.
func (l *List[T]) Find(key string) T { return l.byKey[strings.ToLower(key)] }

func (l *List[T]) member(id string) any {
	if entry, isListed := l.byKey[strings.ToLower(id)]; isListed {
		return entry
	}
	return nil
}

// Named is an entry of which only the name is read.
type Named struct {
	Name string `json:"name"`
}

func (n *Named) key() string { return strings.ToLower(n.Name) }

// Names returns those of some entries.
func Names(entries []Named) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return names
}

func sortNamed(entries []Named) {
	slices.SortFunc(entries, func(a, b Named) int { return strings.Compare(a.Name, b.Name) })
}

// Capabilities are what Compute says of a size or an image.
type Capabilities []capability

type capability struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Text is empty for one that is not listed.
func (c Capabilities) Text(name string) string {
	for _, each := range c {
		if strings.EqualFold(each.Name, name) {
			return each.Value
		}
	}
	return ""
}

// Has reports whether a switch is on.
func (c Capabilities) Has(name string) bool { return strings.EqualFold(c.Text(name), "True") }

// Words splits a value such as "V1,V2".
func (c Capabilities) Words(name string) []string {
	return strings.FieldsFunc(c.Text(name), func(r rune) bool { return r == ',' || r == ' ' })
}

// only returns those that are listed of some names, in that order.
func (c Capabilities) only(names ...string) (kept Capabilities) {
	for _, name := range names {
		for _, each := range c {
			if strings.EqualFold(each.Name, name) {
				each.Name = name // A thousand sizes then share it.
				kept = append(kept, each)
			}
		}
	}
	return slices.Clip(kept)
}
