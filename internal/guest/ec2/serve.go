package ec2

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/kubewedge/wedge/internal/protocol"
)

var signedFor = regexp.MustCompile(`Credential=[^/]+/\d+/[^/]+/([^/]+)/`)

// ServeHTTP takes any keys. One endpoint serves every AWS service, so it learns of the calls that it lacks.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var reply string
	service, err := readCall(r)
	if err != nil {
		c.journal(callFor(r.Method+" "+r.URL.Path), err)
	} else {
		reply, err = c.Answer(service, r.Form)
	}
	w.Header().Set("Content-Type", "text/xml;charset=UTF-8")
	if err != nil {
		refusal, _ := refusalOf(err)
		w.WriteHeader(refusal.status())
		text, _ := encode("Error", refusal) // It is two strings.
		if reply = element("ErrorResponse", text); cmp.Or(service, "ec2") == "ec2" {
			reply = element("Response", element("Errors", text))
		}
	}
	_, _ = io.WriteString(w, reply) // A call goes on after its caller has given up.
}

// readCall fills in the request's form. What it cannot read may be a call that AWS would take.
func readCall(r *http.Request) (service string, err error) {
	signed := signedFor.FindStringSubmatch(r.Header.Get("Authorization"))
	if signed == nil {
		return "", errLacks("answer to %s %s from %s, which has no Signature Version 4 in its headers",
			r.Method, r.URL.Path, r.RemoteAddr)
	}
	if err := r.ParseForm(); err != nil {
		return signed[1], errLacks("way to read a call to %s from %s: %w", signed[1], r.RemoteAddr, err)
	}
	if !r.Form.Has("Action") {
		r.Form.Set("Action", cmp.Or(r.Header.Get("X-Amz-Target"), r.Method+" "+r.URL.Path))
	}
	return signed[1], nil
}

// Answer carries out one call to a service such as ec2, and returns the XML of its reply.
func (c *Cloud) Answer(service string, form url.Values) (string, error) {
	r := &request{params: params{form: form, mistake: new(error)}, cloud: c, name: form.Get("Action")}
	call := callFor(r.name)
	err := r.answer(service, &call)
	_, ours := refusalOf(cmp.Or[error](err, errDryRun))
	quiet := len(call.Faults) == 0 && (r.flag("DryRun") || err == nil && protocol.CloudCallReads(r.name))
	if ours || !quiet {
		c.journal(call, err)
	}
	if c.options.Log != nil {
		c.options.Log.Printf("%s %v %v: %v", r.name, call.Cloud.Disks, call.Cloud.Nodes, cmp.Or[any](err, "ok"))
	}
	if err != nil {
		return "", err
	}
	return r.reply, nil
}

func (r *request) answer(service string, call *protocol.DiskCall) (err error) {
	// The HTTP server would only drop the connection, and the trial would take that for the cloud's doing.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the stand-in for EC2 broke down in %s: %v", r.name, cause)
		}
	}()
	if r.action = actions[r.name]; r.action.run == nil || cmp.Or(r.action.service, "ec2") != service {
		return errLacks("%s:%s", service, r.name)
	}
	return r.amongFaults(call)
}

func callFor(action string) protocol.DiskCall {
	return protocol.DiskCall{Call: action, Cloud: &protocol.CloudCall{}}
}

func (c *Cloud) journal(call protocol.DiskCall, err error) {
	if err != nil {
		refusal, ours := refusalOf(err)
		call.Code, call.Error, call.Unable = refusal.Code, refusal.Message, ours
	}
	if err := c.backend.End(call); err != nil && c.options.Log != nil {
		c.options.Log.Print(err)
	}
}

func encode(name string, value any) (string, error) {
	var text strings.Builder
	err := xml.NewEncoder(&text).EncodeElement(value, xml.StartElement{Name: xml.Name{Local: name}})
	return text.String(), err
}

func element(name, content string) string { return "<" + name + ">" + content + "</" + name + ">" }
