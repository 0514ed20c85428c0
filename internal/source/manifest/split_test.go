package manifest

import (
	"reflect"
	"testing"
)

// FuzzSplitList checks that a List which is cut is refused or means what it meant whole.
func FuzzSplitList(f *testing.F) {
	f.Add("apiVersion: v1\nitems:\n- a: |\n    - b\n# c\n- kind: List\n  items:\n  - d: 'e\n    f'\nkind: List\n")
	f.Add("---\nkind: \"AList\"\r\nitems:\r\n\r\n  - {a: 1}\r\n  -\r\n    b: 2\r\nother:\r\n  - 3\r\n")
	f.Add("kind: List\"\nitems:\n- ")
	contents := func(chunks ...*Chunk) (all []map[string]any, ok bool) {
		for _, chunk := range chunks {
			documents, err := chunk.Parse()
			if err != nil {
				return nil, false
			}
			for _, document := range documents {
				if document.Content != nil {
					all = append(all, document.Content)
				}
			}
		}
		return all, true
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, chunk := range Split(File{Text: []byte(text)}) {
			whole, wholeOK := contents(chunk)
			if cut, cutOK := contents(chunk.splitList()...); wholeOK && cutOK && !reflect.DeepEqual(cut, whole) {
				t.Errorf("got %v, but whole %v", cut, whole)
			}
		}
	})
}
