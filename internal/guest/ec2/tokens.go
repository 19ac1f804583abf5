package ec2

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"strings"
)

const longestToken = 64

// A token is what EC2 remembers of a call that came with one, and succeeded.
type token struct {
	Parameters, Reply string
	// Volume is the one that the call made.
	Volume string
}

// once gives a repeat of a call the first one's reply.
func (r *request) once(run func() (string, error)) (string, error) {
	given := r.text("ClientToken")
	if given == "" || r.flag("DryRun") {
		return run()
	}
	if len(given) > longestToken {
		return "", refuse(invalidValue, "A client token has at most %d characters.", longestToken)
	}
	key, parameters := r.name+" "+given, r.digest()
	first, repeat := r.Tokens[key]
	if !repeat {
		reply, err := run()
		if err == nil {
			r.Tokens[key] = token{parameters, reply, r.made}
		}
		return reply, err
	}
	volume := volumes.get(r.Volumes, first.Volume)
	if first.Parameters != parameters || first.Volume != "" && (volume == nil || volume.State == deleting) {
		return "", refuse("IdempotentParameterMismatch",
			"The client token %s was used with other parameters, or for a volume that has been deleted.", given)
	}
	return first.Reply, nil
}

// digest takes no account of the order of tags, which a caller may have from a map.
func (r *request) digest() string {
	rest := maps.Clone(r.form)
	maps.DeleteFunc(rest, func(key string, _ []string) bool { return strings.HasPrefix(key, "TagSpecification.") })
	tags := url.Values{}
	for _, specification := range r.each("TagSpecification") {
		for _, tag := range specification.each("Tag") {
			tags.Set(specification.text("ResourceType")+" "+tag.text("Key"), tag.text("Value"))
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(rest.Encode()+"&"+tags.Encode())))
}
