package store

import (
	"context"
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file lets "fanline check" find and repair blogs that are dated in the future.

// Present returns the later of this process's clock and the time of the newest record in the change log.
// That way, a machine whose clock is behind the nodes' does not mistake new blogs for future ones.
func (s *Store) Present(ctx context.Context) (clock.Millis, error) {
	newest, err := database.Column[clock.Millis](ctx, s.conn, "SELECT COALESCE(MAX(created_at), 0) FROM write_log")
	if err != nil {
		return 0, fmt.Errorf("reading the time of the last write: %w", err)
	}
	return max(s.now(), newest[0]), nil
}

// BlogsDatedAfter returns up to n blogs that are dated later than limit and whose ids are above after, by id.
// It considers only blogs with an external id, since the times of the others come from Fanline's own clock.
func (q queries) BlogsDatedAfter(
	ctx context.Context, limit clock.Millis, after ident.BlogID, n int,
) ([]domain.BlogHead, error) {
	const query = "SELECT " + headColumns + " FROM blogs" +
		" WHERE id > ? AND created_at > ? AND import_id IS NOT NULL" +
		" ORDER BY id LIMIT ?"
	return database.Select(ctx, q.conn, headFields, query, after, limit, n)
}

// Redate sets the time of the blogs to newTime, if it is later than that.
// Inboxes hold the blogs under their old times, so it discards every inbox.
func (s *Store) Redate(ctx context.Context, blogs []domain.BlogHead, newTime clock.Millis) error {
	authors := lists.SortedDistinct(lists.Map(blogs, func(b domain.BlogHead) ident.UserID { return b.AuthorID }))
	ids := lists.Map(blogs, func(b domain.BlogHead) ident.BlogID { return b.ID })
	err := s.Write(ctx, Locks{}, func(tx *Tx) error {
		if err := tx.RaiseEpoch(ctx); err != nil {
			return err
		}
		if err := tx.LockUsers(ctx, authors...); err != nil {
			return err
		}
		if err := tx.LockBlogs(ctx, ids...); err != nil {
			return err
		}
		tx.changedEverything() // This changes blogs, their authors and their lists, and repairs are rare.
		for _, statement := range redateStatements(ids, authors, newTime) {
			if err := tx.exec(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("changing the time of blogs: %w", err)
	}
	return nil
}

func redateStatements(blogIDs []ident.BlogID, authorIDs []ident.UserID, newTime clock.Millis) []string {
	blogs, authors := database.List(blogIDs), database.List(authorIDs)
	const newestBlog = "SELECT COALESCE(MAX(created_at), 0) FROM blogs WHERE author_id = t.id"
	return []string{
		fmt.Sprintf("UPDATE blogs SET created_at = %d, day = %d, searchable = FALSE WHERE created_at > %d AND id IN %s",
			newTime, newTime.Day(), newTime, blogs),
		fmt.Sprintf("UPDATE blog_tags SET created_at = %d WHERE created_at > %d AND blog_id IN %s",
			newTime, newTime, blogs),
		fmt.Sprintf("UPDATE group_entries SET created_at = %d WHERE created_at > %d AND blog_id IN %s",
			newTime, newTime, blogs),
		fmt.Sprintf("UPDATE hashtag_uses SET created_at = %d WHERE created_at > %d AND blog_id IN %s",
			newTime, newTime, blogs),
		// A pending delivery would push the old time. It is not needed, since every inbox will be rebuilt.
		"DELETE FROM deliveries WHERE blog_id IN " + blogs,
		"UPDATE users AS t SET newest_blog_at = (" + newestBlog + ") WHERE t.id IN " + authors,
	}
}
