// probe is what the tests run in pods.
//
//	serve      answer HTTP on port 8080 with the pod's name
//	get URL    print what the URL answers
//	api PATH   print what the API server answers to the pod's service account
package main

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"
)

const account = "/var/run/secrets/kubernetes.io/serviceaccount/"

func main() {
	switch os.Args[1] {
	case "serve":
		fmt.Println("serving")
		log.Fatal(http.ListenAndServe(":8080", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Println("asked for", r.URL.Path)
			_, _ = io.WriteString(w, must(os.Hostname()))
		})))
	case "get":
		show(must(http.NewRequest(http.MethodGet, os.Args[2], nil)), nil)
	case "api":
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(must(os.ReadFile(account + "ca.crt")))
		request := must(http.NewRequest(http.MethodGet, "https://kubernetes.default.svc"+os.Args[2], nil))
		request.Header.Set("Authorization", "Bearer "+string(must(os.ReadFile(account+"token"))))
		show(request, &tls.Config{RootCAs: roots})
	}
}

func show(request *http.Request, trust *tls.Config) {
	client := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{TLSClientConfig: trust}}
	response := must(client.Do(request))
	defer response.Body.Close()
	must(io.Copy(os.Stdout, response.Body))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
