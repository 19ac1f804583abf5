//go:build !linux || !amd64

package clock

import (
	"fmt"
	"runtime"
)

// Available says why no clock can work here.
func Available() error {
	return fmt.Errorf("the faster clock needs linux/amd64, and this machine is %s/%s", runtime.GOOS, runtime.GOARCH)
}
