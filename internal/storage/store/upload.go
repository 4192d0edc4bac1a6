package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fanline/ent"
	"fanline/ent/upload"
	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// No node caches uploads: a blog's own row has all that a page shows of them. The methods that change a blog, a user
// or a group attach and release its uploads by themselves, through moveUploads.

const uploadColumns = "name, width, height, blurhash, user_id, state, blog_id, group_id, created_at"

func uploadFields(u *domain.Upload) []any {
	return []any{
		(*string)(&u.Upload), &u.Width, &u.Height, &u.BlurHash,
		&u.UploaderID, (*string)(&u.State), &u.Blog, &u.Group, &u.CreatedAt,
	}
}

func nameOfUpload(u *domain.Upload) domain.UploadName { return u.Upload }

func (q queries) selectUploads(ctx context.Context, where string, args ...any) ([]*domain.Upload, error) {
	rows, err := database.Select(ctx, q.conn, uploadFields, "SELECT "+uploadColumns+" FROM uploads WHERE "+where,
		args...)
	if err != nil {
		return nil, fmt.Errorf("reading uploads: %w", err)
	}
	return lists.Pointers(rows), nil
}

// Uploads returns the upload for each name, or nil. It takes from 1 to 500 names.
func (q queries) Uploads(ctx context.Context, names ...domain.UploadName) ([]*domain.Upload, error) {
	found, err := q.selectUploads(ctx, "name IN "+database.Marks(len(names)), textArgs(names)...)
	return lists.Align(names, found, nameOfUpload), err
}

// UploadsAfter returns up to n uploads in the order of their names.
func (q queries) UploadsAfter(ctx context.Context, after domain.UploadName, n int) ([]*domain.Upload, error) {
	return q.selectUploads(ctx, "name > ? ORDER BY name LIMIT ?", string(after), n)
}

// BeginUpload adds the row of an upload whose files are about to be written.
// If the node dies meanwhile, the row lets the sweep find those files.
func (tx *Tx) BeginUpload(ctx context.Context, uploader ident.UserID, m domain.Medium) error {
	return tx.insert(ctx, uploadsTable.Name, uploadColumns+", due_at", [][]any{{
		string(m.Upload), m.Width, m.Height, m.BlurHash,
		uploader, string(domain.UploadWriting), 0, 0, tx.Now, tx.Now.Add(domain.UploadLifetime),
	}})
}

func (q queries) updateUploads(names ...domain.UploadName) *ent.UploadUpdate {
	return q.ent.Upload.Update().Where(upload.NameIn(lists.Map(names, func(n domain.UploadName) string {
		return string(n)
	})...))
}

// FinishUpload makes a locked user's upload ready.
func (tx *Tx) FinishUpload(ctx context.Context, name domain.UploadName) error {
	return tx.updateUploads(name).SetState(string(domain.UploadReady)).Exec(ctx)
}

// RemoveUpload deletes the row of an upload whose files are gone.
func (s *Store) RemoveUpload(ctx context.Context, name domain.UploadName) error {
	return s.Write(ctx, Locks{}, func(tx *Tx) error {
		return tx.exec(ctx, "DELETE FROM uploads WHERE name = ?", string(name))
	})
}

// ClaimUploads locks the uploads that are in after but not in before, and fills in their sizes and BlurHashes.
// It fails, with an error on an input field, unless each is the uploader's own and can be attached.
func (tx *Tx) ClaimUploads(
	ctx context.Context, field string, uploader ident.UserID, before, after []domain.Medium,
) error {
	names := lists.Without(domain.UploadsIn(after), domain.UploadsIn(before))
	if len(names) == 0 {
		return nil
	}
	where := "user_id = ? AND name IN " + database.Marks(len(names)) + tx.db.ForUpdate()
	locked, err := tx.selectUploads(ctx, where, append([]any{uploader}, textArgs(names)...)...)
	if err != nil {
		return err
	}
	for _, u := range lists.Align(names, locked, nameOfUpload) {
		if u != nil && (u.State == domain.UploadAttached || slices.Contains(tx.claimed, u.Upload)) {
			return fault.On(field, fault.Invalid, "an upload can be used only once, and this one is in use")
		}
		if u == nil || !u.CanBeAttached(tx.Now) {
			return attach.NoSuchUpload(field)
		}
		m := &after[slices.IndexFunc(after, func(m domain.Medium) bool { return m.Upload == u.Upload })]
		m.Width, m.Height, m.BlurHash = u.Width, u.Height, u.BlurHash
	}
	tx.claimed = append(tx.claimed, names...)
	return nil
}

// ClaimAvatar is ClaimUploads for a change from one stored avatar URL to another.
func (tx *Tx) ClaimAvatar(ctx context.Context, uploader ident.UserID, before, after *string) error {
	return tx.ClaimUploads(ctx, attach.UploadField, uploader, domain.AvatarMedia(before), domain.AvatarMedia(after))
}

// moveUploads attaches the uploads that a blog, a group or a user has gained, and releases those that it has lost.
func (tx *Tx) moveUploads(ctx context.Context, holder domain.Target, before, after []domain.Medium) error {
	had, has := domain.UploadsIn(before), domain.UploadsIn(after)
	if gained := lists.Without(has, had); len(gained) > 0 {
		err := tx.updateUploads(gained...).
			SetState(string(domain.UploadAttached)).SetBlogID(holder.Blog).SetGroupID(holder.Group).SetDueAt(0).
			Exec(ctx)
		if err != nil {
			return fmt.Errorf("attaching uploads: %w", err)
		}
	}
	if lost := lists.Without(had, has); len(lost) > 0 {
		return tx.release(ctx, tx.updateUploads(lost...))
	}
	return nil
}

func (tx *Tx) moveAvatar(ctx context.Context, holder domain.Target, before, after *string) error {
	return tx.moveUploads(ctx, holder, domain.AvatarMedia(before), domain.AvatarMedia(after))
}

func (tx *Tx) release(ctx context.Context, which *ent.UploadUpdate) error {
	if err := which.SetState(string(domain.UploadReleased)).SetDueAt(tx.Now).Exec(ctx); err != nil {
		return fmt.Errorf("releasing uploads: %w", err)
	}
	return nil
}

// releaseUnattached releases the uploads of a locked user that are ready. Their rate limit bounds how many those are.
func (tx *Tx) releaseUnattached(ctx context.Context, user ident.UserID) error {
	return tx.release(ctx, tx.ent.Upload.Update().Where(upload.UserID(user), upload.State(string(domain.UploadReady))))
}

// IsEvidence reports whether any report has an upload in its evidence.
func (q queries) IsEvidence(ctx context.Context, u *domain.Upload) (bool, error) {
	query := "SELECT 1 FROM " + q.db.Index("reports", "reports_subject") +
		" WHERE user_id = ? AND blog_id = ? AND comment_id = 0 AND group_id = ? AND media LIKE ? LIMIT 1"
	on := u.Holder()
	found, err := database.Count(ctx, q.conn, query, on.User, on.Blog, on.Group, "%"+string(u.Upload)+"%")
	if err != nil {
		return false, fmt.Errorf("looking for an upload in reports: %w", err)
	}
	return found > 0, nil
}

// evidencePause is how long the sweep waits before it looks again at an upload that a report has.
const evidencePause = time.Hour

// DueUploads returns up to n uploads that have been released, or that were not attached in time.
func (s *Store) DueUploads(ctx context.Context, n int) ([]*domain.Upload, error) {
	return s.selectUploads(ctx, "due_at BETWEEN 1 AND ? ORDER BY due_at LIMIT ?", s.now(), n)
}

// Condemn reports whether the files of a due upload may be deleted. If so, nothing can come to need them any more.
// Either way the upload is not due again for a while, so one whose files cannot be deleted does not hold up the others.
func (s *Store) Condemn(ctx context.Context, name domain.UploadName) (bool, error) {
	var released []*domain.Upload
	err := s.Write(ctx, Locks{}, func(tx *Tx) (err error) {
		// The lock orders this after a write that is attaching the upload, or before it.
		where := "name = ? AND due_at BETWEEN 1 AND ?" + tx.db.ForUpdate()
		released, err = tx.selectUploads(ctx, where, string(name), tx.Now)
		if err != nil || len(released) == 0 {
			return err
		}
		next := tx.Now.Add(evidencePause)
		return tx.updateUploads(name).SetState(string(domain.UploadReleased)).SetDueAt(next).Exec(ctx)
	})
	if err != nil || len(released) == 0 {
		return false, err
	}
	// A report that was made just before the release may still be committing on another shard.
	if err := s.RequireShardCommits(ctx); err != nil {
		return false, err
	}
	isEvidence, err := s.IsEvidence(ctx, released[0])
	return !isEvidence && err == nil, err
}
