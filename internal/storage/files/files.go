// Package files keeps the files of uploads, in a folder or in a store that speaks S3.
//
// Both have the same layout, so a copy of one serves as the other.
package files

import (
	"context"
	"errors"
	"io"
	"iter"
	"path"
	"strings"
)

// Store holds files that never change. Each name has at least two characters, and no slash.
type Store interface {
	Put(ctx context.Context, name, contentType string, data []byte) error
	// Open fails with fs.ErrNotExist if there is no such file.
	Open(ctx context.Context, name string) (io.ReadSeekCloser, error)
	// Delete does nothing if there is no such file.
	Delete(ctx context.Context, name string) error
	// Names yields the names of all files, in no stated order. It ends after an error.
	Names(ctx context.Context) iter.Seq2[string, error]
}

// ErrRefused marks an error that will last until somebody changes the store or its credentials.
var ErrRefused = errors.New("the store refuses it")

// Open returns the store at an address. It does not reach the store yet.
func Open(address string) (Store, error) {
	if place, ok := strings.CutPrefix(address, "file:"); ok && place != "" {
		return folder(strings.TrimPrefix(place, "//")), nil
	}
	if strings.HasPrefix(address, "s3://") {
		return openBucket(address)
	}
	return nil, errors.New("want file:PATH or s3://BUCKET?endpoint=URL&region=NAME")
}

// keyOf spreads the files over a thousand folders, by the start of their random names.
func keyOf(name string) string { return name[:2] + "/" + name }

// isKey reports whether a path is one that keyOf could return.
func isKey(key string) bool { return len(path.Base(key)) >= 2 && key == keyOf(path.Base(key)) }
