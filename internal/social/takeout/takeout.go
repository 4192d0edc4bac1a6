// Package takeout writes a user's export: a ZIP with a file of JSON Lines for each kind of thing that they wrote,
// chose or received, and with their pictures.
//
// store.Parts says which rows it has. takeout.go writes the files, and value.go the values in them.
package takeout

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/flate"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/social/notification"
	"fanline/internal/storage/files"
	"fanline/internal/storage/store"
)

// Service writes exports.
type Service struct {
	Store     *store.Store
	Cached    store.CacheableReads
	Mailboxes *notification.Service
	Files     files.Store // nil if the deployment has none
	Now       clock.Clock
}

// record is one line of a file.
type record = map[string]any

// export is one export that is being written.
type export struct {
	*Service
	archive *zip.Writer
	user    *domain.User
	uploads []string
}

// Write streams a user's export. After an error it has not written the end, without which no program opens a ZIP.
func (s *Service) Write(ctx context.Context, user *domain.User, out io.Writer) error {
	e := &export{Service: s, archive: zip.NewWriter(out), user: user}
	// Pictures are deflated too, which costs little at this level. Some readers refuse a stored file of unstated size.
	e.archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed)
	})
	for _, part := range store.Parts {
		if err := e.writePart(ctx, part); err != nil {
			return err
		}
	}
	if err := e.writeNotifications(ctx); err != nil {
		return err
	}
	for _, upload := range e.uploads {
		if err := e.writePicture(ctx, upload); err != nil {
			return fmt.Errorf("reading a picture from FANLINE_MEDIA_STORE: %w", err)
		}
	}
	return e.archive.Close()
}

func (e *export) create(name string) (io.Writer, error) {
	return e.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: e.Now().Time()})
}

// createLines starts a file, and returns the function that adds records to it.
func (e *export) createLines(name string) (add func([]record) error, _ error) {
	file, err := e.create(name + ".jsonl")
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	return func(records []record) error {
		for _, r := range records {
			if err := encoder.Encode(r); err != nil {
				return err
			}
		}
		return nil
	}, err
}

func (e *export) writePart(ctx context.Context, part store.Part) error {
	add, err := e.createLines(part.Name)
	if err != nil {
		return err
	}
	return e.Store.ReadPart(ctx, part, e.user.ID, func(rows [][]*string) error {
		var users []*userRef
		records := lists.Map(rows, func(cells []*string) record {
			r := record{}
			for i, field := range part.Fields {
				r[field.Name] = valueOf(field.Form, cells[i])
				if ref, isUser := r[field.Name].(*userRef); isUser {
					users = append(users, ref)
				}
				if field.Form == store.AsUpload {
					e.uploads = append(e.uploads, *cells[i])
				}
			}
			return r
		})
		if err := e.addHandles(ctx, users); err != nil {
			return err
		}
		return add(records)
	})
}

// addHandles names the users who still exist. Anyone may know a handle.
func (e *export) addHandles(ctx context.Context, refs []*userRef) error {
	users, err := e.Cached.Users(ctx, lists.Map(refs, func(ref *userRef) ident.UserID { return ref.id }))
	for i, u := range users {
		if u != nil {
			refs[i].Handle = u.Handle
		}
	}
	return err
}

func (e *export) writeNotifications(ctx context.Context) error {
	add, err := e.createLines("notifications")
	if err != nil {
		return err
	}
	for req := (paging.Request{First: new(paging.MaxSize)}); ; {
		page, err := e.Mailboxes.Page(ctx, e.user, req, nil)
		if err != nil {
			return err
		}
		if err := add(lists.Map(page.Items, recordOf)); err != nil || !page.HasNext {
			return err
		}
		req.After = page.Cursors[len(page.Cursors)-1]
	}
}

func recordOf(n *notification.View) record {
	actors := lists.Map(n.Actors, func(u *domain.User) userRef { return userRef{ID: u.ID.Global(), Handle: u.Handle} })
	return record{
		"id": n.ID.Global(), "kind": n.Kind, "updatedAt": timeOf(n.UpdatedAt), "isRead": n.IsRead,
		"actors": actors, "actorCount": n.ActorCount, "blogId": globalOf(n.BlogID), "commentId": globalOf(n.CommentID),
	}
}

func (e *export) writePicture(ctx context.Context, name string) error {
	if e.Files == nil {
		return errors.New("it is not set")
	}
	picture, err := e.Files.Open(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // It has been deleted since it was listed.
	}
	if err != nil {
		return err
	}
	defer picture.Close() //nolint:errcheck // Only read.
	file, err := e.create("pictures/" + name)
	if err == nil {
		_, err = io.Copy(file, picture)
	}
	return err
}
