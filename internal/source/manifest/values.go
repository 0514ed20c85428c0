package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"
	sigsyaml "sigs.k8s.io/yaml"
)

var (
	errSeparator = errors.New(`only a comment may follow "---" on its line`)
	errTooDeep   = fmt.Errorf("values are nested more than %d deep", MaxDepth)
)

// value reads the chunk with the libraries that kubectl uses. Their errors may quote the text, so they are not for
// showing. mayRepeat is false if no key is written twice.
func (c *Chunk) value() (value any, mayRepeat bool, err error) {
	data := c.source()
	if !c.isJSON {
		data, mayRepeat, err = yamlToJSON(data)
		if err != nil {
			return nil, false, err
		}
	}
	repeated, err := kjson.UnmarshalStrict(data, &value, kjson.DisallowDuplicateFields)
	if err != nil {
		return nil, false, err
	}
	value, err = asSent(value, 0)
	return value, mayRepeat || len(repeated) > 0, err
}

func yamlToJSON(text []byte) (data []byte, mayRepeat bool, err error) {
	// This reader evens out line ends, which shows in multi-line text. It loses an unfinished last line that fills
	// its buffer exactly, so the buffer is larger than the text.
	text, err = kyaml.NewYAMLReader(bufio.NewReaderSize(bytes.NewReader(text), len(text)+1)).Read()
	if errors.Is(err, io.EOF) {
		return []byte("null"), false, nil
	}
	if err != nil {
		return nil, false, errSeparator
	}
	data, err = sigsyaml.YAMLToJSONStrict(text)
	if err == nil {
		return data, false, nil
	}
	data, err = sigsyaml.YAMLToJSON(text)
	return data, true, err
}

// asSent turns 2.0 into 2, as kubectl does when it sends an object on. It changes value in place.
func asSent(value any, depth int) (any, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	var err error
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < math.MaxInt64 {
			return int64(value), nil
		}
	case []any:
		for i := 0; i < len(value) && err == nil; i++ {
			value[i], err = asSent(value[i], depth+1)
		}
	case map[string]any:
		for name, child := range value {
			if value[name], err = asSent(child, depth+1); err != nil {
				break
			}
		}
	}
	return value, err
}
