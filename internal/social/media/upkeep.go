package media

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/files"
	"fanline/internal/storage/store"
)

// probeTimeout keeps a store that does not answer from delaying a node's start for long.
const probeTimeout = 10 * time.Second

// Probe writes a file and deletes it. It fails if the store refuses that, and only warns if the store is down,
// since everything but pictures works without it.
func (s *Service) Probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	const name = "fanline-probe"
	err := s.Files.Put(ctx, name, "text/plain", []byte("Fanline checks at start that it can write here."))
	if err == nil {
		err = s.Files.Delete(ctx, name)
	}
	if errors.Is(err, files.ErrRefused) {
		return fmt.Errorf("uploads need to write and delete files, but %w", err)
	}
	if err != nil {
		s.Log.WarnContext(ctx, "cannot write to FANLINE_MEDIA_STORE; uploads fail until it answers", "error", err)
	}
	return nil
}

// Sweep deletes some of the uploads that nothing needs any more, and reports whether there may be others.
func (s *Service) Sweep(ctx context.Context) (bool, error) {
	const batch = 20
	due, err := s.Store.DueUploads(ctx, batch)
	if err != nil {
		return false, err
	}
	for _, u := range due {
		if err := s.deleteIfUnneeded(ctx, u.Upload); err != nil {
			return false, err
		}
	}
	return len(due) == batch, nil
}

func (s *Service) deleteIfUnneeded(ctx context.Context, name domain.UploadName) error {
	isCondemned, err := s.Store.Condemn(ctx, name)
	if err != nil || !isCondemned {
		return err
	}
	if err := s.deleteFiles(ctx, name); err != nil {
		return err
	}
	return s.Store.RemoveUpload(ctx, name)
}

func (s *Service) deleteFiles(ctx context.Context, name domain.UploadName) error {
	return errors.Join(s.Files.Delete(ctx, string(name)), s.Files.Delete(ctx, name.Thumbnail()))
}

// Audit compares the media store with the table of uploads. It is safe beside running nodes.
type Audit struct {
	Store *store.Store
	Files files.Store
}

const auditBatch = 500

// FindMissing calls report with each file that an upload needs and the store lacks.
func (a Audit) FindMissing(ctx context.Context, report func(file string)) error {
	for after := domain.UploadName(""); ; {
		uploads, err := a.Store.UploadsAfter(ctx, after, auditBatch)
		if err != nil || len(uploads) == 0 {
			return err
		}
		for _, u := range uploads {
			for _, file := range u.Upload.Files() {
				isMissing, err := a.isMissing(ctx, u.Upload, file)
				if err != nil {
					return err
				}
				if isMissing {
					report(file)
				}
			}
			after = u.Upload
		}
	}
}

func (a Audit) isMissing(ctx context.Context, name domain.UploadName, file string) (bool, error) {
	if exists, err := a.exists(ctx, file); err != nil || exists {
		return false, err
	}
	// The row is read after the file, which a sweep may have deleted or an upload may have yet to write.
	uploads, err := a.Store.Uploads(ctx, name)
	if err != nil || uploads[0] == nil || uploads[0].State == domain.UploadWriting {
		return false, err
	}
	if uploads[0].State == domain.UploadReleased {
		return a.Store.IsEvidence(ctx, uploads[0])
	}
	exists, err := a.exists(ctx, file)
	return !exists, err
}

// FindOrphans calls report with each file that is named like an upload's, but belongs to none.
func (a Audit) FindOrphans(ctx context.Context, report func(file string) error) error {
	var batch []string
	for file, err := range a.Files.Names(ctx) {
		if err != nil {
			return err
		}
		if domain.UploadOfFile(file) != "" {
			batch = append(batch, file)
		}
		if len(batch) == auditBatch {
			if err := a.reportOrphans(ctx, batch, report); err != nil {
				return err
			}
			batch = nil
		}
	}
	if len(batch) == 0 {
		return nil
	}
	return a.reportOrphans(ctx, batch, report)
}

func (a Audit) reportOrphans(ctx context.Context, batch []string, report func(file string) error) error {
	uploads, err := a.Store.Uploads(ctx, lists.Map(batch, domain.UploadOfFile)...)
	if err != nil {
		return err
	}
	for i, file := range batch {
		if uploads[i] != nil {
			continue
		}
		// A sweep may have deleted both the file and its row since the listing.
		exists, err := a.exists(ctx, file)
		if err == nil && exists {
			err = report(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a Audit) exists(ctx context.Context, name string) (bool, error) {
	file, err := a.Files.Open(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, file.Close()
}
