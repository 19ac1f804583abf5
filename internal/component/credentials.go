package component

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Redact replaces the component's credentials in text, as they are and in the
// encodings in which programs commonly print them.
func (c *Component) Redact(text string) string {
	type secret struct{ form, name string }
	var secrets []secret
	for _, credential := range c.Credentials {
		for _, form := range forms(os.Getenv(credential.Env)) {
			secrets = append(secrets, secret{form, credential.Env})
		}
	}
	if secrets == nil {
		return text
	}
	// The longest goes first, or its start could be taken for a shorter one.
	slices.SortStableFunc(secrets, func(a, b secret) int { return len(b.form) - len(a.form) })
	var pairs []string
	for _, s := range secrets {
		pairs = append(pairs, s.form, "[redacted "+s.name+"]")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// These keep a credential, or a part of one such as a line with a lone brace,
// from being taken out of unrelated text.
const (
	shortestCredential = 4
	shortestFragment   = 8
)

func forms(value string) []string {
	trimmed := strings.TrimSpace(value)
	if trimmed == "" {
		return nil
	}
	asJSON, _ := json.Marshal(trimmed)
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	all := []string{
		trimmed, unquote(string(asJSON)), unquote(strconv.Quote(trimmed)), url.QueryEscape(trimmed), url.PathEscape(trimmed),
		url.User(trimmed).String(), base64.StdEncoding.EncodeToString([]byte(value)),
	}
	fragments := strings.Split(trimmed, "\n")
	// Inside longer text, as in basic authentication, base64 has three alignments.
	for skip := range min(3, len(trimmed)) {
		whole := []byte(trimmed[skip:])
		whole = whole[:len(whole)/3*3]
		fragments = append(fragments, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	for _, fragment := range fragments {
		if fragment = strings.TrimSpace(fragment); len(fragment) >= shortestFragment {
			all = append(all, fragment)
		}
	}
	return all
}

// redacted is an error whose text has no credentials.
type redacted struct {
	text  string
	cause error
}

func (r redacted) Error() string { return r.text }
func (r redacted) Unwrap() error { return r.cause }

// failure is how every error leaves a method of the component.
func (c *Component) failure(doing string, err error) error {
	if err == nil {
		return nil
	}
	return redacted{c.Redact(fmt.Sprintf("%s %s: %v", doing, c.Name, err)), err}
}

func (c *Component) checkEnvironment() error {
	for _, credential := range c.Credentials {
		switch value := strings.TrimSpace(os.Getenv(credential.Env)); {
		case value == "":
			return fmt.Errorf("it needs the environment variable %s; under sudo, pass it with --preserve-env=%[1]s", credential.Env)
		case len(value) < shortestCredential:
			return fmt.Errorf("%s has fewer than %d characters, and hiding it would garble the results", credential.Env, shortestCredential)
		}
	}
	return nil
}

func (c *Component) secrets() []*unstructured.Unstructured {
	var secrets []*unstructured.Unstructured
	data := map[string]map[string]any{}
	for _, credential := range c.Credentials {
		if credential.Secret == "" {
			continue
		}
		if data[credential.Secret] == nil {
			data[credential.Secret] = map[string]any{}
			secret := newObject("Secret", credential.Secret)
			secret.Object["stringData"] = data[credential.Secret]
			secrets = append(secrets, secret)
		}
		data[credential.Secret][cmp.Or(credential.Key, credential.Env)] = os.Getenv(credential.Env)
	}
	return secrets
}

func (c *Component) secretChartValues() map[string]string {
	values := map[string]string{}
	for _, credential := range c.Credentials {
		if credential.Value != "" {
			values[credential.Value] = os.Getenv(credential.Env)
		}
	}
	return values
}
