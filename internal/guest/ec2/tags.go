package ec2

import (
	"encoding/xml"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"
)

// Tags are those of one resource.
type Tags map[string]string

const mostTags, longestKey, longestValue = 50, 128, 256

// MarshalXML lists them by key.
func (t Tags) MarshalXML(e *xml.Encoder, start xml.StartElement) error {
	type tag struct {
		Key   string `xml:"key"`
		Value string `xml:"value"`
	}
	all := lo.Map(slices.Sorted(maps.Keys(t)), func(key string, _ int) any { return tag{key, t[key]} })
	return e.EncodeElement(items{Item: all}, start)
}

func (p params) tags() Tags {
	tags := Tags{}
	for _, tag := range p.each("Tag") {
		key, value := tag.required("Key"), tag.text("Value")
		if strings.HasPrefix(key, "aws:") {
			p.fail(refuse(invalidValue, "Tag keys starting with 'aws:' are reserved for internal use"))
		}
		if utf8.RuneCountInString(key) > longestKey || utf8.RuneCountInString(value) > longestValue {
			p.fail(refuse(invalidValue, "A tag's key has at most %d characters, and its value %d",
				longestKey, longestValue))
		}
		tags[key] = value
	}
	p.fail(checkCount(tags))
	return tags
}

func checkCount(tags Tags) error {
	if lo.CountBy(lo.Keys(tags), func(key string) bool { return !strings.HasPrefix(key, "aws:") }) > mostTags {
		return refuse("TagLimitExceeded", "A resource has at most %d tags.", mostTags)
	}
	return nil
}

// tagsFor gives those that a request has for the resources of one type that it makes.
func (p params) tagsFor(resourceType string) Tags {
	tags := Tags{}
	for _, specification := range p.each("TagSpecification") {
		if specification.text("ResourceType") == resourceType {
			maps.Copy(tags, specification.tags())
		}
	}
	return tags
}

// tagged gives the tags of each of the request's resources, to be changed in place.
func (r *request) tagged() (all []Tags, err error) {
	r.required("ResourceId.1")
	for _, id := range r.list("ResourceId") {
		var tags Tags
		switch prefix, _, _ := strings.Cut(id, "-"); prefix {
		case "vol":
			tags, err = volumes.tagsOf(r, r.Volumes, id)
		case "snap":
			tags, err = snapshots.tagsOf(r, r.Snapshots, id)
		case "i":
			tags, err = instances.tagsOf(r, r.Instances, id)
		case "lt":
			tags, err = templates.tagsOf(r, r.Templates, id)
		default:
			err = errLacks("way to change the tags of %s", id)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, tags)
	}
	return all, r.mayProceed()
}

func (k kind[T]) tagsOf(r *request, all []T, id string) (Tags, error) {
	found, err := k.known(r, all, []string{id})
	if err != nil {
		return nil, err
	}
	return k.tags(found[0]), nil
}

func createTags(r *request) (any, error) {
	more := r.tags()
	all, err := r.tagged()
	for _, tags := range all {
		if err == nil {
			err = checkCount(lo.Assign(tags, more))
		}
	}
	if err != nil {
		return nil, err
	}
	for _, tags := range all {
		maps.Copy(tags, more)
	}
	return done{true}, nil
}

// deleteTags removes those with the given key and, if one is given, value. Given none, it removes all but AWS's own.
func deleteTags(r *request) (any, error) {
	named := r.each("Tag")
	all, err := r.tagged()
	if err != nil {
		return nil, err
	}
	for _, tags := range all {
		maps.DeleteFunc(tags, func(key, value string) bool {
			names := func(tag params) bool {
				return tag.text("Key") == key && (!tag.form.Has(tag.prefix+"Value") || tag.text("Value") == value)
			}
			return !strings.HasPrefix(key, "aws:") && (len(named) == 0 || slices.ContainsFunc(named, names))
		})
	}
	return done{true}, nil
}
