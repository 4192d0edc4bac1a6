package media

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/social/media/picture"
	"fanline/internal/storage/store"
)

const (
	// decodingTimeout is many times what the largest honest picture takes.
	decodingTimeout = 30 * time.Second
	// cleanUpTimeout is for undoing an upload that has failed, perhaps because its own time was up.
	cleanUpTimeout = 5 * time.Second
	// collectedPixels is the size from which a picture's memory is freed before the next one is decoded. Otherwise
	// the collector, which waits until the heap has doubled, would let two of them pile up.
	collectedPixels = picture.MaxPixels / 2
)

var (
	errDisabled = fault.New(fault.Forbidden, "this server takes no uploads; add uploads to FANLINE_FEATURES")
	errStore    = fault.New(fault.Unavailable, "the media store is not available; try again")
)

// Upload reads a picture and stores it, for the uploader to attach. The error for a file that cannot be used is a
// *picture.Refusal, and an error of the reader is returned as it is. It calls open once it is ready to read.
func (s *Service) Upload(
	ctx context.Context, uploader ident.UserID, open func() (io.Reader, error),
) (domain.Medium, error) {
	if !s.Enabled {
		return domain.Medium{}, errDisabled
	}
	release, err := s.perUser.Acquire(ctx, uploader)
	if err != nil {
		return domain.Medium{}, err
	}
	defer release()
	if err := s.perNode.Acquire(ctx, 1); err != nil {
		return domain.Medium{}, err
	}
	defer s.perNode.Release(1)

	body, err := open()
	if err != nil {
		return domain.Medium{}, err
	}
	p, err := s.receive(ctx, body)
	if err != nil {
		return domain.Medium{}, err
	}
	m := domain.Medium{
		Upload: domain.NewUploadName(string(p.Format)), Width: p.Width, Height: p.Height, BlurHash: p.BlurHash,
	}
	if err := s.save(ctx, uploader, m, p); err != nil {
		return domain.Medium{}, err
	}
	return m, nil
}

// receive keeps the file on disk until its turn comes, so that slow senders and a long queue take no memory.
func (s *Service) receive(ctx context.Context, body io.Reader) (*picture.Picture, error) {
	spool, err := os.CreateTemp("", "fanline-upload-")
	if err != nil {
		return nil, fmt.Errorf("receiving an upload: %w", err)
	}
	// Where an open file can be removed, not even a crash leaves the original behind.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name()) //nolint:errcheck // A temporary file.
	}
	defer spool.Close() //nolint:errcheck // A temporary file.
	size, err := io.Copy(spool, io.LimitReader(body, picture.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if size > picture.MaxBytes {
		return nil, picture.ErrTooManyBytes
	}

	if err := s.turns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.turns.Release(1)
	data := make([]byte, size)
	if _, err := spool.ReadAt(data, 0); err != nil {
		return nil, fmt.Errorf("reading an upload back: %w", err)
	}
	return s.process(ctx, data)
}

func (s *Service) process(ctx context.Context, data []byte) (*picture.Picture, error) {
	file, err := picture.Inspect(data)
	if err != nil {
		return nil, err
	}
	if err := s.pixels.Acquire(ctx, file.Weight); err != nil {
		return nil, err
	}
	defer s.pixels.Release(file.Weight)
	if file.Weight >= collectedPixels {
		defer runtime.GC()
	}
	ctx, cancel := context.WithTimeout(ctx, decodingTimeout)
	defer cancel()
	return file.Process(ctx)
}

// save stores the row and the files, or neither.
func (s *Service) save(ctx context.Context, uploader ident.UserID, m domain.Medium, p *picture.Picture) error {
	asUploader := store.Locks{Viewer: uploader}
	err := s.Store.Write(ctx, asUploader, func(tx *store.Tx) error { return tx.BeginUpload(ctx, uploader, m) })
	if err != nil {
		return err
	}
	if err = s.putFiles(ctx, m.Upload, p); err == nil {
		err = s.Store.Write(ctx, asUploader, func(tx *store.Tx) error { return tx.FinishUpload(ctx, m.Upload) })
	}
	if err != nil {
		s.undo(ctx, m.Upload)
	}
	return err
}

func (s *Service) putFiles(ctx context.Context, name domain.UploadName, p *picture.Picture) error {
	for file, data := range map[string][]byte{string(name): p.Full, name.Thumbnail(): p.Thumbnail} {
		if err := s.Files.Put(ctx, file, ContentType(file), data); err != nil {
			s.Log.WarnContext(ctx, "cannot write to the media store", "error", err)
			return errStore
		}
	}
	return nil
}

// undo removes the row even if the store does not answer. "fanline check" finds a file that is left.
func (s *Service) undo(ctx context.Context, name domain.UploadName) {
	withOwnTime := func(step func(context.Context, domain.UploadName) error) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		return step(ctx, name)
	}
	if err := errors.Join(withOwnTime(s.deleteFiles), withOwnTime(s.Store.RemoveUpload)); err != nil {
		s.Log.WarnContext(ctx, "cannot clean up after a failed upload", "upload", name, "error", err)
	}
}
