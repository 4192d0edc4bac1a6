// Package test holds the tests that drive Fanline through its HTTP endpoint and
// its command line. Each builds a small world of its own; see world_test.go.
package test
