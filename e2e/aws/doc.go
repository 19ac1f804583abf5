// Package aws has no API. Its specs run the real EBS driver, cloud controller and Karpenter on the stand-in for EC2.
// They all have build tags, and without this file `ginkgo ./e2e/...` would fail to compile the folder.
package aws
