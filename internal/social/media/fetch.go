package media

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
)

// ErrNotFound is the answer to every fetch that is not allowed, whatever the reason.
var ErrNotFound = fault.New(fault.NotFound, "there is no such picture, or this address no longer works")

// maxCacheAge is the longest that anyone may keep a picture without asking again.
const maxCacheAge = time.Hour

// Grant allows one fetch of a file.
type Grant struct {
	File      string
	CreatedAt clock.Millis
	// IsShared is true if everyone gets the same answer at this URL.
	IsShared bool
	// MaxAge is how long the answer may be kept.
	MaxAge time.Duration
}

// Authorize applies the visibility rule to a fetch. The pass is empty for a lasting URL.
// It reads from the node's cache, so catch up with the change log first.
func (s *Service) Authorize(ctx context.Context, file, pass string) (Grant, error) {
	name := domain.UploadOfFile(file)
	if name == "" || s.Files == nil {
		return Grant{}, ErrNotFound
	}
	grant := Grant{File: file, IsShared: pass == "", MaxAge: maxCacheAge}
	viewerID := asVisitor
	if pass != "" || !s.Links.PublicReads {
		id, expires, ok := s.Links.read(name, pass)
		viewerID, grant.MaxAge = id, min(maxCacheAge, expires.Sub(s.Now()))
		if !ok || grant.MaxAge <= 0 {
			return Grant{}, ErrNotFound
		}
	}
	viewer, err := s.viewerOf(ctx, viewerID)
	if err != nil {
		return Grant{}, err
	}
	uploads, err := s.Store.Uploads(ctx, name)
	if err != nil {
		return Grant{}, err
	}
	if uploads[0] == nil {
		return Grant{}, ErrNotFound
	}
	isShown, err := s.shows(ctx, viewer, uploads[0])
	if err == nil && !isShown && visibility.ShowsReports(viewer) {
		isShown, err = s.Store.IsEvidence(ctx, uploads[0])
	}
	if err == nil && !isShown {
		err = ErrNotFound
	}
	grant.CreatedAt = uploads[0].CreatedAt
	return grant, err
}

func (s *Service) viewerOf(ctx context.Context, id ident.UserID) (*domain.User, error) {
	switch id {
	case asVisitor:
		return nil, nil
	case asBackend:
		return visibility.Backend, nil
	}
	users, err := s.Cached.Users(ctx, []ident.UserID{id})
	if err != nil {
		return nil, err
	}
	if !visibility.Visible(users[0]) {
		return nil, ErrNotFound
	}
	return users[0], nil
}

// shows reports whether a viewer, who may be nil, may see an upload where it is now.
func (s *Service) shows(ctx context.Context, viewer *domain.User, u *domain.Upload) (bool, error) {
	switch {
	case u.State != domain.UploadAttached:
		return u.CanBeAttached(s.Now()) && viewer.IDOrZero() == u.UploaderID, nil
	case u.Blog != 0:
		return s.showsBlog(ctx, viewer, u.Blog)
	case u.Group != 0:
		return true, nil // What a group says about itself is public, and deleting the group releases the upload.
	}
	users, err := s.Cached.Users(ctx, []ident.UserID{u.UploaderID})
	if err != nil {
		return false, err
	}
	return visibility.Visible(users[0]) && visibility.Profile(viewer, users[0], s.Now()).AvatarURL != nil, nil
}

// showsBlog also admits a group's admins across a block, since the group's list shows them such a blog.
func (s *Service) showsBlog(ctx context.Context, viewer *domain.User, id ident.BlogID) (bool, error) {
	for _, scope := range []visibility.Scope{visibility.Readable, visibility.InManagedGroup} {
		heads, err := s.Blogs.Heads(ctx, viewer, scope, []ident.BlogID{id})
		if err != nil || len(heads) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// Open returns the file of a grant.
func (s *Service) Open(ctx context.Context, grant Grant) (io.ReadSeekCloser, error) {
	file, err := s.Files.Open(ctx, grant.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrNotFound
	case err != nil && ctx.Err() == nil:
		s.Log.WarnContext(ctx, "cannot read from the media store", "error", err)
		return nil, errStore
	}
	return file, err
}
