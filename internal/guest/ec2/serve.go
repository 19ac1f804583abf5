package ec2

import (
	"cmp"
	"encoding/xml"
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
	var service, reply string
	err := refuse("AuthFailure", "The request is not signed, or cannot be read.")
	if signed := signedFor.FindStringSubmatch(r.Header.Get("Authorization")); signed != nil && r.ParseForm() == nil {
		if service = signed[1]; !r.Form.Has("Action") {
			r.Form.Set("Action", cmp.Or(r.Header.Get("X-Amz-Target"), r.Method+" "+r.URL.Path))
		}
		reply, err = c.Answer(service, r.Form)
	}
	w.Header().Set("Content-Type", "text/xml;charset=UTF-8")
	if err != nil {
		refusal, _ := refusalOf(err)
		w.WriteHeader(refusal.status())
		text, _ := encode("Error", refusal) // It is two strings.
		if reply = element("ErrorResponse", text); service == "ec2" {
			reply = element("Response", element("Errors", text))
		}
	}
	_, _ = io.WriteString(w, reply) // A call goes on after its caller has given up.
}

// Answer carries out one call to a service such as ec2, and returns the XML of its reply.
func (c *Cloud) Answer(service string, form url.Values) (reply string, err error) {
	r := &request{params: params{form: form, mistake: new(error)}, cloud: c, name: form.Get("Action")}
	call := callFor(r.name)
	switch r.action = actions[r.name]; {
	case r.action.run == nil || cmp.Or(r.action.service, "ec2") != service:
		err = errLacks("%s:%s", service, r.name)
	case r.flag("DryRun") && !r.action.checksFirst:
		err = errDryRun
	case r.flag("DryRun"):
		reply, err = r.carryOut()
	default:
		reply, err = r.amongFaults(&call)
	}
	_, ours := refusalOf(cmp.Or[error](err, errDryRun))
	quiet := r.flag("DryRun") || err == nil && protocol.CloudCallReads(r.name) && len(call.Faults) == 0
	if ours || !quiet {
		c.journal(call, err)
	}
	if c.options.Log != nil {
		c.options.Log.Printf("%s %v %v: %v", r.name, call.Cloud.Disks, call.Cloud.Nodes, cmp.Or[any](err, "ok"))
	}
	return reply, err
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
