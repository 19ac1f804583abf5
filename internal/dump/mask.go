package dump

import "regexp"

var (
	// credential matches a mount option, a flag or a printed map entry. Prose such as "failed to get token: timeout" has a space after its colon.
	credential = regexp.MustCompile(`(?i)((?:pass|passw(?:or)?d2?|passphrase|secret|token|key|credentials?|sig)(?:[=:]|": ?)|` +
		`password: +|--(?:password|secret|token) +|user(?:name)?=[^\s,%]*%)(?:"[^"]*"|'[^']*'|\S+)`)
	urlPassword = regexp.MustCompile(`(//[^\s/:@]+:)\S+@`)
)

// mask hides the credentials in a message. A failed mount's quotes its
// arguments. A password may hold commas, so the options after it go too.
func mask(message string) string {
	return urlPassword.ReplaceAllString(credential.ReplaceAllString(message, "${1}REDACTED"), "${1}REDACTED@")
}
