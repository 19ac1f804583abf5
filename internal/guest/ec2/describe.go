package ec2

import (
	"encoding/base64"
	"encoding/xml"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// A kind says how to find and list resources of one type.
type kind[T any] struct {
	// param names the ids in a request, and set the list in a reply.
	param, set string
	// notFound is the code for an id that is unknown, whose message calls the resource a noun.
	notFound, noun string
	id             func(T) string
	// tags is nil for a kind that has none.
	tags    func(T) Tags
	filters map[string]func(T) []string
	// idsOrPages kinds refuse a request that has both ids and MaxResults.
	idsOrPages bool
}

// is makes a filter of a field that has one value.
func is[T any](field func(T) string) func(T) []string {
	return func(item T) []string { return []string{field(item)} }
}

// always makes a filter of what is the same for all.
func always[T any](values ...string) func(T) []string { return func(T) []string { return values } }

// get gives the zero value if there is none.
func (k kind[T]) get(all []T, id string) T {
	found, _ := lo.Find(all, func(item T) bool { return k.id(item) == id })
	return found
}

// known refuses all the ids if one is unknown, and names only those that are.
func (k kind[T]) known(r *request, all []T, ids []string) ([]T, error) {
	found := lo.Filter(all, func(item T, _ int) bool {
		return (len(ids) == 0 || slices.Contains(ids, k.id(item))) && !r.forgets(item)
	})
	switch unknown := lo.Uniq(lo.Without(ids, lo.Map(found, func(item T, _ int) string { return k.id(item) })...)); {
	case len(unknown) == 1:
		return nil, refuse(k.notFound, "The %s '%s' does not exist", k.noun, unknown[0])
	case len(unknown) > 1:
		return nil, refuse(k.notFound, "The %ss '%s' do not exist", k.noun, strings.Join(unknown, ", "))
	}
	return found, nil
}

// find gives the resource that a parameter must name.
func (k kind[T]) find(r *request, all []T, param string) (item T, err error) {
	found, err := k.known(r, all, []string{r.required(param)})
	if err != nil {
		return item, err
	}
	return found[0], nil
}

type page struct {
	Items     items
	NextToken string `xml:"nextToken,omitempty"`
}

type items struct {
	XMLName xml.Name
	Item    []any `xml:"item"`
}

func (k kind[T]) describe(r *request, all []T) (any, error) {
	return k.describeAs(r, all, func(item T) any { return item })
}

// describeAs answers with one page of those that the request's ids and filters pick.
func (k kind[T]) describeAs(r *request, all []T, view func(T) any) (any, error) {
	ids := r.list(k.param)
	if k.idsOrPages && len(ids) > 0 && r.number("MaxResults") > 0 {
		return nil, refuse(invalidCombination, "The parameter %s cannot be used with the parameter MaxResults", k.param)
	}
	picked, err := k.known(r, all, ids)
	for _, filter := range r.each("Filter") {
		if err == nil {
			picked, err = k.filter(r, picked, filter)
		}
	}
	if err != nil {
		return nil, err
	}
	picked, next, err := k.cut(r, picked)
	return page{items{xml.Name{Local: k.set}, lo.Map(picked, func(item T, _ int) any { return view(item) })}, next}, err
}

func (k kind[T]) filter(r *request, all []T, filter params) ([]T, error) {
	name := filter.text("Name")
	field := k.filters[name]
	if key, isTag := strings.CutPrefix(name, "tag:"); isTag && k.tags != nil {
		field = func(item T) []string { return lo.Values(lo.PickByKeys(k.tags(item), []string{key})) }
	} else if name == "tag-key" && k.tags != nil {
		field = func(item T) []string { return lo.Keys(k.tags(item)) }
	}
	if field == nil {
		return nil, errLacks("filter %q for %s", name, r.name)
	}
	patterns := lo.Map(filter.list("Value"), func(value string, _ int) string {
		return wildcards.Replace(regexp.QuoteMeta(strings.ToValidUTF8(value, "")))
	})
	wanted, err := regexp.Compile("^(?s:" + strings.Join(patterns, "|") + ")$")
	if err != nil {
		return nil, refuse(invalidValue, "The values of the filter '%s' are too long.", name)
	}
	return lo.Filter(all, func(item T, _ int) bool { return slices.ContainsFunc(field(item), wanted.MatchString) }), nil
}

// wildcards undoes the quoting of * and ?, unless a backslash came before them.
var wildcards = strings.NewReplacer(`\\\*`, `\*`, `\\\?`, `\?`, `\\\\`, `\\`, `\\`, `\\`, `\*`, `.*`, `\?`, `.`)

const smallestPage, largestPage = 5, 1000

// cut gives the page that the request asks for. A token names the last item seen, so a deletion skips none.
func (k kind[T]) cut(r *request, all []T) (part []T, next string, err error) {
	const mark = "after "
	size, paged := r.number("MaxResults"), r.text("NextToken") != ""
	text, _ := base64.StdEncoding.DecodeString(r.text("NextToken")) // What is unreadable has no mark.
	last, valid := strings.CutPrefix(string(text), mark)
	switch short := r.cloud.options.ShortPages && k.set != zoneSet && len(r.list(k.param)) == 0; {
	case paged && !valid:
		return nil, "", refuse("InvalidPaginationToken", "The token '%s' is invalid.", r.text("NextToken"))
	case k.idsOrPages && size > 0 && size < smallestPage:
		return nil, "", refuse(invalidValue, "Value (%d) for parameter MaxResults is less than %d.", size, smallestPage)
	case short && !paged:
		return nil, base64.StdEncoding.EncodeToString([]byte(mark)), nil
	case short:
		size = 1
	case size == 0 || size > largestPage:
		size = largestPage
	}
	part = lo.Filter(all, func(item T, _ int) bool { return k.id(item) > last })
	slices.SortFunc(part, func(a, b T) int { return strings.Compare(k.id(a), k.id(b)) })
	if len(part) <= size {
		return part, "", nil
	}
	return part[:size], base64.StdEncoding.EncodeToString([]byte(mark + k.id(part[size-1]))), nil
}

// describeNothing is for what the account has none of.
func describeNothing(*request) (any, error) { return struct{}{}, nil }
