package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"syscall"
)

// folder is the path of a folder, which is created with its first file. Only its owner can read it.
type folder string

func (f folder) pathOf(name string) string { return filepath.Join(string(f), keyOf(name)) }

func (f folder) Put(_ context.Context, name, _ string, data []byte) error {
	err := writeDurably(f.pathOf(name), data)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}

func writeDurably(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	//nolint:gosec // The server drew the name.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

func (f folder) Open(_ context.Context, name string) (io.ReadSeekCloser, error) {
	return os.Open(f.pathOf(name))
}

func (f folder) Delete(_ context.Context, name string) error {
	if err := os.Remove(f.pathOf(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f folder) Names(context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		err := fs.WalkDir(os.DirFS(string(f)), ".", func(key string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && key != "." && len(key) != 2:
				return fs.SkipDir // It is somebody else's, such as lost+found.
			case !entry.IsDir() && isKey(key) && !yield(entry.Name(), nil):
				return fs.SkipAll
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			yield("", err)
		}
	}
}
