//go:build !s3

package media_test

import "testing"

func newStore(t *testing.T) (address string) { return "file:" + t.TempDir() }
