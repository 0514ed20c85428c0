package helm

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/capz-armguard/armguard/internal/source/repo"
)

// Failure is a template that does not render.
type Failure struct {
	File string
	Line int
	Kind FailureKind
	// Cause completes "this template", and quotes nothing from it.
	Cause string
}

// FailureKind says what is known about a template that fails.
type FailureKind int

const (
	// Fails may depend on the values.
	Fails FailureKind = iota
	// UnknownFunction calls one that another release of Helm may have.
	UnknownFunction
	// Malformed is a text that no Helm can read.
	Malformed
	// Inaccessible is a file or folder that cannot be opened, or is too large.
	Inaccessible
	// Outside is a link that leads to nothing in the repository.
	Outside
)

// IsUnseen reports whether the template's text is not known, so that it may be about anything.
func (f Failure) IsUnseen() bool { return f.Kind == Inaccessible || f.Kind == Outside }

// IsTemplate reports whether a file or folder below a chart is among its templates, or those of a chart inside it.
func IsTemplate(dir, name string) bool {
	return templateName.MatchString(strings.TrimPrefix(name, dir+"/"))
}

var templateName = regexp.MustCompile(`^(charts/[^/]+/)*templates(/|$)`)

// Unseen returns the templates of a chart whose text cannot be had.
func Unseen(repository *repo.Repository, dir string) []Failure {
	var failures []Failure
	inaccessible := func(name string, err error) {
		if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
			err = pathErr.Err
		}
		if err != nil {
			failures = append(failures, Failure{File: name, Kind: Inaccessible, Cause: "cannot be read: " + err.Error()})
		}
	}
	isIgnored := ignoreRules(repository, dir)
	check := func(folder string) {
		for _, name := range repository.Children(folder) {
			switch _, kind := repository.Resolve(name); {
			case !IsTemplate(dir, name) || isIgnored(name, kind == repo.Folder):
			case kind == repo.Missing:
				failures = append(failures, Failure{File: name, Kind: Outside, Cause: "is no file of the repository"})
			case kind == repo.Folder:
				inaccessible(name, repository.CheckFolder(name))
			default:
				_, err := repository.Bytes(name)
				inaccessible(name, err)
			}
		}
	}
	check(dir)
	repository.Below(dir, func(folder string) bool {
		isEntered := IsPart(dir, folder+"/") && !isIgnored(folder, true)
		if isEntered {
			check(folder)
		}
		return isEntered
	})
	return failures
}

// position finds the template and the line in one of Helm's errors, which have them only as text.
var position = regexp.MustCompile(`([^\s():"]+/templates/[^():"]+):(\d+)`)

// dropFailed takes from the chart the template that an error is about.
func (r rendering) dropFailed(err error) (failure Failure, isDropped bool) {
	match := position.FindStringSubmatch(err.Error())
	if match == nil {
		return failure, false
	}
	failure = Failure{File: r.fileOf(match[1]), Cause: "fails"}
	if unknownFunction.MatchString(err.Error()) {
		failure.Kind = UnknownFunction
	} else if strings.HasPrefix(err.Error(), "parse error") {
		failure.Kind, failure.Cause = Malformed, "has a syntax error"
	}
	if path.Base(failure.File) != ChartFile {
		failure.Line, _ = strconv.Atoi(match[2]) // It has only digits.
	}
	r.eachTemplate(func(template *common.File, name string) {
		if name == match[1] && len(template.Data) > 0 {
			template.Data = nil
			isDropped = true
		}
	})
	return failure, isDropped
}

var unknownFunction = regexp.MustCompile(`function ".*" not defined`)

// dropMisencoded takes from the texts those of the templates that are not in UTF-8. Helm passes their bytes on as they
// are, and then fails to read the result. Where that does no harm, as in a comment of the template, it is no failure.
func (r rendering) dropMisencoded(texts map[string]string, othersFail bool) []Failure {
	hasGarbledText := slices.ContainsFunc(slices.Collect(maps.Values(texts)), func(text string) bool { return garbledAt([]byte(text)) >= 0 })
	var failures []Failure
	r.eachTemplate(func(template *common.File, name string) {
		data := template.Data
		at := garbledAt(data)
		if at < 0 {
			return
		}
		isHarmful := garbledAt([]byte(texts[name])) >= 0
		if strings.HasPrefix(path.Base(name), "_") {
			// In UTF-16 it defines nothing, so that whatever includes it fails.
			isHarmful = hasGarbledText || othersFail && bytes.IndexByte(data, 0) >= 0
		}
		if !isHarmful {
			return
		}
		failure := Failure{File: r.fileOf(name), Kind: Malformed, Cause: "is not in UTF-8, which is all that Helm reads"}
		if path.Base(failure.File) != ChartFile {
			failure.Line = 1 + bytes.Count(data[:at], []byte("\n"))
		}
		failures = append(failures, failure)
		delete(texts, name)
	})
	return failures
}

// garbledAt returns the offset of the first byte that no YAML in UTF-8 has, or -1.
func garbledAt(text []byte) int {
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
	return -1
}
