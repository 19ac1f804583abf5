//go:build cluster && !catalogue && linux

package main

// blows is how often the kill test strikes.
const blows = 3
