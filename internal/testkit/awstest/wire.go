package awstest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"strings"
)

var signedFor = regexp.MustCompile(`Credential=[^/]+/\d+/[^/]+/([^/]+)/`)

// answerRPC serves every protocol but that of EKS.
func (s *Server) answerRPC(w http.ResponseWriter, r *http.Request) {
	body := readBody(r)
	service := signedFor.FindStringSubmatch(r.Header.Get("Authorization"))
	if service == nil {
		http.Error(w, "the request is not signed", http.StatusForbidden)
		return
	}
	if _, name, isJSON := strings.Cut(r.Header.Get("X-Amz-Target"), "."); isJSON {
		s.answerJSON(w, r, service[1]+":"+name, func(input any) error { return json.Unmarshal(body, input) })
		return
	}
	form, _ := url.ParseQuery(string(body)) // What is unreadable names no action.
	name := form.Get("Action")
	output, served, err := s.answer(w, r, service[1]+":"+name, func(input any) error {
		decodeQuery(form, "", reflect.ValueOf(input).Elem())
		return nil
	})
	if served {
		return
	}
	var reply string
	raw, isRaw := output.(rawXML)
	switch isEC2 := service[1] == "ec2"; {
	case err == nil && isRaw:
		reply = string(raw)
	case err == nil && isEC2:
		reply = element(name+"Response", encodeXML(reflect.ValueOf(output), true))
	case err == nil:
		reply = element(name+"Response", element(name+"Result", encodeXML(reflect.ValueOf(output), false)))
	default:
		w.WriteHeader(http.StatusBadRequest)
		refusal := element("Error", element("Code", refusalOf(err).Code)+element("Message", html.EscapeString(refusalOf(err).Message)))
		if reply = element("ErrorResponse", refusal); isEC2 {
			reply = element("Response", element("Errors", refusal))
		}
	}
	_, _ = io.WriteString(w, reply) // The client may have been interrupted.
}

var placeholder = regexp.MustCompile(`{(\w+)}`)

// route serves an operation of EKS, whose pattern names fields of the input.
func (s *Server) route(mux *http.ServeMux, pattern, action string) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body := readBody(r)
		s.answerJSON(w, r, action, func(input any) error {
			fields := url.Values{}
			for key, values := range r.URL.Query() {
				fields[strings.ToUpper(key[:1])+key[1:]] = values
			}
			for _, match := range placeholder.FindAllStringSubmatch(pattern, -1) {
				fields.Set(match[1], r.PathValue(match[1]))
			}
			decodeQuery(fields, "", reflect.ValueOf(input).Elem())
			if len(body) == 0 {
				return nil
			}
			return json.Unmarshal(body, input)
		})
	})
}

func (s *Server) answerJSON(w http.ResponseWriter, r *http.Request, action string, decode func(any) error) {
	output, served, err := s.answer(w, r, action, decode)
	if served {
		return
	}
	reply := encodeJSON(reflect.ValueOf(output), !strings.HasPrefix(action, "ssm:"))
	if err != nil {
		w.Header().Set("X-Amzn-Errortype", refusalOf(err).Code)
		w.WriteHeader(http.StatusBadRequest)
		reply = map[string]string{"message": refusalOf(err).Message}
	}
	_ = json.NewEncoder(w).Encode(reply) // The client may have been interrupted.
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, action string, decode func(any) error) (output any, served bool, err error) {
	if s.options.Delegate != nil {
		if other := s.options.Delegate(action); other != nil {
			other.ServeHTTP(w, r)
			return nil, true, nil
		}
	}
	operation, known := s.operations[action]
	if !known {
		s.t.Errorf("the stand-in has no %s", action)
		return nil, false, refuse("InvalidAction", "%s", action)
	}
	input := operation.newInput()
	_ = r.ParseForm() // Only EC2's requests need to have one.
	if err := decode(input); err != nil {
		return nil, false, err
	}
	output, err = s.call(Call{action, input, r.PostForm})
	return output, false, err
}

// readBody leaves the body to be read again.
func readBody(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body) // Half a body fails to decode.
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body
}

func refusalOf(err error) Error {
	if refusal, ok := errors.AsType[Error](err); ok {
		return refusal
	}
	return Error{Code: "InternalFailure", Message: err.Error()}
}

func element(name, content string) string { return fmt.Sprintf("<%s>%s</%[1]s>", name, content) }
