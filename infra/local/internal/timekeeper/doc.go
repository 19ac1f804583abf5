// Package timekeeper moves a local cluster's clock, at moments when that cannot
// be told from waiting: it reads in /proc what every thread of the cluster is
// doing, and when the next timer of a pod or a component is due.
package timekeeper
