package component

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

func TestRedactFindsACredentialHoweverItIsPrinted(t *testing.T) {
	c := &Component{Credentials: []Credential{{Env: "TOKEN"}}}
	rapid.Check(t, func(r *rapid.T) {
		g := NewWithT(r)
		token := rapid.StringMatching(`[A-Z0-9][A-Za-z0-9 "\\/+&<é@:]{14,30}[A-Z0-9]`).Draw(r, "token")
		t.Setenv("TOKEN", token)
		asJSON, _ := json.Marshal(token)
		for printed, want := range map[string]string{
			"is " + token + ".":                              "is [redacted TOKEN].",
			string(asJSON):                                   `"[redacted TOKEN]"`,
			fmt.Sprintf("%q", token):                         `"[redacted TOKEN]"`,
			url.QueryEscape(token):                           "[redacted TOKEN]",
			url.UserPassword("me", token).String():           "me:[redacted TOKEN]",
			base64.StdEncoding.EncodeToString([]byte(token)): "[redacted TOKEN]",
		} {
			g.Expect(c.Redact(printed)).To(Equal(want))
		}
		user := rapid.StringMatching(`[a-z]{1,6}`).Draw(r, "user")
		g.Expect(c.Redact(base64.StdEncoding.EncodeToString([]byte(user + ":" + token)))).To(ContainSubstring("[redacted TOKEN]"))
	})
}

func TestRedactFindsTheLinesOfAKey(t *testing.T) {
	t.Setenv("KEY", "{\nfirst-secret-line\nsecond-secret-line\n}\n")
	c := &Component{Credentials: []Credential{{Env: "KEY"}, {Env: "UNSET"}}}
	NewWithT(t).Expect(c.Redact("{ log: second-secret-line }")).To(Equal("{ log: [redacted KEY] }"))
}

func TestErrorsAreRedactedAndKeepTheirKind(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("TOKEN", "swordfish")
	c := &Component{Name: "mine", Credentials: []Credential{{Env: "TOKEN"}}}
	err := c.failure("installing", fmt.Errorf("swordfish: %w", errors.ErrUnsupported))
	g.Expect(err).To(MatchError(errors.ErrUnsupported))
	g.Expect(err).To(MatchError(HavePrefix("installing mine: [redacted TOKEN]")))
}

func TestAProgramsOutputIsCutBetweenLines(t *testing.T) {
	g := NewWithT(t)
	var output tail
	const line = "a line of seventeen\n"
	g.Expect(output.Write([]byte(strings.Repeat(line, 3*tailSize/len(line))))).Error().NotTo(HaveOccurred())
	g.Expect(len(output.String())).To(BeNumerically("~", tailSize, len(line)))
	g.Expect(output.String()[:len(line)]).To(Equal(line))
}
