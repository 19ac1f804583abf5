// Timers is a workload that a clock which is too eager would kill: it takes 3 s to start, 300 ms to answer a
// probe, and 20 s to shut down. With the argument crash it fails at once, and with deaf it never shuts down.
package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

func main() {
	if slices.Contains(os.Args, "crash") {
		os.Exit(1)
	}
	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	<-time.After(3 * time.Second)
	go func() {
		log.Fatal(http.ListenAndServe(":8080", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			<-time.After(300 * time.Millisecond)
		})))
	}()
	<-stopping.Done()
	if slices.Contains(os.Args, "deaf") {
		select {}
	}
	<-time.After(20 * time.Second)
}
