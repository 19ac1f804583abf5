//go:build !linux

package clock

import "errors"

// Available says why no Clock can work here.
func Available() error {
	return errors.New("the faster clock needs Linux")
}
