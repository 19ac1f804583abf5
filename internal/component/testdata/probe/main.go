// Command probe stands for a component's program. It runs each argument in turn:
//
//	say=TEXT    print TEXT, with $VARIABLES expanded
//	get=URL     print the reply, once there is one
//	once=FILE   exit, unless FILE exists from an earlier run
//	exit=CODE   exit
//
// and then waits to be stopped.
package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func main() {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	for _, arg := range os.Args[1:] {
		switch verb, value, _ := strings.Cut(arg, "="); verb {
		case "say":
			fmt.Println(os.ExpandEnv(value))
		case "get":
			get(value)
		case "once":
			if os.Mkdir(value, 0o755) == nil {
				fmt.Println("first run")
				os.Exit(1)
			}
		case "exit":
			code, _ := strconv.Atoi(value)
			os.Exit(code)
		}
	}
	<-stop
}

func get(url string) {
	client := http.Client{Timeout: time.Second}
	for range time.Tick(200 * time.Millisecond) {
		if reply, err := client.Get(url); err == nil {
			_, _ = io.Copy(os.Stdout, reply.Body)
			return
		}
	}
}
