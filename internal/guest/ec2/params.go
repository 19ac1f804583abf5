package ec2

import (
	"net/url"
	"strconv"
	"strings"
)

// params reads a request, or a part of one. Lists are numbered from 1, as in Filter.1.Value.2.
type params struct {
	form   url.Values
	prefix string
	// mistake keeps the first parameter that was missing or malformed, for the action to return.
	mistake *error
}

func (p params) text(name string) string { return p.form.Get(p.prefix + name) }

func (p params) fail(err error) {
	if *p.mistake == nil {
		*p.mistake = err
	}
}

func (p params) required(name string) string {
	if p.text(name) == "" {
		p.fail(refuse("MissingParameter", "The request must contain the parameter %s", p.prefix+name))
	}
	return p.text(name)
}

func (p params) flag(name string) bool { return p.text(name) == "true" }

func (p params) number(name string) int {
	if p.text(name) == "" {
		return 0
	}
	number, err := strconv.ParseUint(p.text(name), 10, 31)
	if err != nil {
		p.fail(refuse(invalidValue, "Value (%s) for parameter %s is invalid.", p.text(name), p.prefix+name))
	}
	return int(number)
}

func (p params) list(name string) (values []string) {
	for i := 1; p.form.Has(p.prefix + name + "." + strconv.Itoa(i)); i++ {
		values = append(values, p.text(name+"."+strconv.Itoa(i)))
	}
	return values
}

func (p params) in(name string) params { return params{p.form, p.prefix + name + ".", p.mistake} }

// each gives the structures of a list.
func (p params) each(name string) (items []params) {
	// A fleet has thousands of keys, so they are gone over once.
	present := map[string]bool{}
	for key := range p.form {
		if rest, ok := strings.CutPrefix(key, p.prefix+name+"."); ok {
			index, _, _ := strings.Cut(rest, ".")
			present[index] = true
		}
	}
	for i := 1; present[strconv.Itoa(i)]; i++ {
		items = append(items, p.in(name+"."+strconv.Itoa(i)))
	}
	return items
}
