// Wedge breaks real Kubernetes clusters in the ways that leave pods and volumes stuck.
package main

import (
	"os"

	"github.com/kubewedge/wedge/internal/cli"
)

func main() { os.Exit(int(cli.Main())) }
