package idfields

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// ProviderIDPrefix is what CAPZ strips from providerID fields, in this letter case only.
const ProviderIDPrefix = "azure://"

// Errors that have a remedy of their own.
var (
	ErrPrefixNotStripped = errors.New(`CAPZ passes "azure://" on to Azure in this field`)
	ErrGalleryPath       = errors.New("CAPZ sends this field as an ARM ID, which a community or shared gallery path is not")
)

// Doubts about a value that may or may not work.
var (
	ErrLooseSlashes = errors.New("the ID has a missing, doubled or final slash")
	ErrBareRoleGUID = errors.New("the role is given as a bare GUID")
	ErrRoleName     = errors.New("the role's name is not a GUID")
	ErrRootScope    = errors.New("the scope is the root of the whole tenant")
)

// Value is one field of one object, read as CAPZ and Azure will read it.
type Value struct {
	*Field
	Match fieldpath.Match
	// ID is set if the value is an ARM ID, possibly with loose slashes.
	ID *armid.ID
	// Malformed says why the value certainly is not what the field takes.
	Malformed error
	// Doubt says why the value's spelling may not work.
	Doubt error
}

// Dormant reports whether Azure may never look at the value, since its feature is off.
func (v Value) Dormant() bool { return v.Enabled != nil && !v.Enabled(v.Match) }

func read(f *Field, match fieldpath.Match) Value {
	v := Value{Field: f, Match: match}
	text := match.Text()
	switch {
	case f.Form == SubscriptionID:
		// Only the cluster's own subscription loses a final line break on its way to Azure.
		if f.Route == URLPath {
			text = strings.TrimSuffix(text, "\n")
		}
		if !armid.IsGUID(text) {
			v.Malformed = errors.New("it is not a GUID")
		}
	case f.Form == URL:
		if parsed, err := url.Parse(text); err != nil || parsed.Scheme != "https" || parsed.Host == "" {
			v.Malformed = errors.New("it is not an https URL")
		}
	case slices.ContainsFunc(f.Keywords, func(keyword string) bool { return strings.EqualFold(keyword, text) }):
	case f.Marker && !armid.LooksLikeID(text):
	case f.Form == Scope && text == "/":
		v.Doubt = ErrRootScope
	case f.Form == RoleDefinition && armid.IsGUID(text):
		v.Doubt = ErrBareRoleGUID
	default:
		v.Malformed = v.readID(text)
	}
	return v
}

func (v *Value) readID(text string) error {
	if rest, hasPrefix := strings.CutPrefix(text, ProviderIDPrefix); hasPrefix {
		if !v.TakesPrefix {
			return ErrPrefixNotStripped
		}
		text = rest
		if !strings.HasPrefix(text, "/") {
			return errors.New(`no third slash follows "azure://"`)
		}
	}
	if first, _, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(text, "/")), "/"); first == "communitygalleries" || first == "sharedgalleries" {
		return ErrGalleryPath
	}

	id, err := armid.Parse(text)
	if err != nil {
		if v.Route == ThroughASO || v.Route == Parsed && !strings.HasPrefix(text, "/") || len(text) > armid.MaxLength {
			return err
		}
		var tidyErr error
		if id, tidyErr = armid.Parse(armid.TidySlashes(text)); tidyErr != nil {
			return err
		}
		if v.Route != URLPath {
			v.Doubt = ErrLooseSlashes
		}
	}

	if v.Form == Resource && v.Accepts(id.Type) {
		if id.Group == "" {
			return errors.New("it names no resource group")
		}
		if id.Extension && len(v.Types) > 0 {
			return fmt.Errorf("a %s cannot lie under another resource", id.Type)
		}
	}
	if v.Form == RoleDefinition && v.Accepts(id.Type) && !armid.IsGUID(id.Name) {
		v.Doubt = ErrRoleName
	}
	v.ID = &id
	return nil
}
