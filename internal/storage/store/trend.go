package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/parts"
	"fanline/internal/storage/database"
)

// This file maintains and counts hashtag_uses. A change to a blog changes its rows at once. The state of an author
// concerns any number of blogs, so it is checked when the rows are counted.

const (
	// TrendDays is how many days of uses are kept: the last one, and the week before it.
	TrendDays = 8
	// maxTrendBytes is the size of the column. A hashtag outgrows it only if folding multiplies its characters.
	maxTrendBytes = 1000
)

// hashtagsCountedAt returns those of a blog's hashtags that count towards trends at a time, in their compared form.
func hashtagsCountedAt(now clock.Millis, b *domain.Blog) []string {
	if b.Audience != domain.Everyone || b.TakenDown || b.CreatedAt <= now.Add(-TrendDays*clock.Day) {
		return nil
	}
	isTooLong := func(tag string) bool { return len(tag) > maxTrendBytes }
	return slices.DeleteFunc(lists.SortedDistinct(parts.Hashtags(b.Content)), isTooLong)
}

func (tx *Tx) countedHashtags(b *domain.Blog) []string { return hashtagsCountedAt(tx.Now, b) }

func (tx *Tx) addHashtagUses(ctx context.Context, blogs ...*domain.Blog) error {
	var rows [][]any
	for _, b := range blogs {
		for _, tag := range tx.countedHashtags(b) {
			rows = append(rows, []any{b.AuthorID, b.ID, tag, b.CreatedAt})
		}
	}
	return tx.insert(ctx, hashtagUsesTable.Name, "author_id, blog_id, tag, created_at", rows)
}

func (tx *Tx) removeHashtagUses(ctx context.Context, blogs ...*domain.Blog) error {
	return tx.exec(ctx, "DELETE FROM hashtag_uses WHERE blog_id IN "+database.List(lists.Map(blogs, idOfBlog))+
		tx.andOnShardsOf(hashtagUsesTable, lists.Map(blogs, rowOfBlog)))
}

func (tx *Tx) replaceHashtagUses(ctx context.Context, blogs ...*domain.Blog) error {
	if err := tx.removeHashtagUses(ctx, blogs...); err != nil {
		return err
	}
	return tx.addHashtagUses(ctx, blogs...)
}

// updateHashtagUses follows a change to a locked blog, given what countedHashtags returned before it.
func (tx *Tx) updateHashtagUses(ctx context.Context, b *domain.Blog, before []string) error {
	if slices.Equal(before, tx.countedHashtags(b)) {
		return nil
	}
	return tx.replaceHashtagUses(ctx, b)
}

// HashtagAuthors is a hashtag in its compared form, and how many authors have used it.
type HashtagAuthors struct {
	Tag   string
	Count int
}

// CountHashtagAuthors counts the authors of each hashtag in the 24 hours that end at a time.
// It leaves out those whose blogs a visitor may not read now.
func (s *Store) CountHashtagAuthors(ctx context.Context, end clock.Millis) ([]HashtagAuthors, error) {
	query := "SELECT b.tag, COUNT(DISTINCT b.author_id)" +
		" FROM " + s.db.Index("hashtag_uses b", "hashtag_uses_time") + s.joinAuthor() +
		" WHERE b.created_at > ? AND b.created_at <= ? AND " + s.authorIsVisible(anonymous) + " GROUP BY b.tag"
	fields := func(h *HashtagAuthors) []any { return []any{&h.Tag, &h.Count} }
	counts, err := database.Select(ctx, s.conn, fields, query, end.Add(-clock.Day), end)
	if err != nil {
		return nil, fmt.Errorf("counting the authors of hashtags: %w", err)
	}
	return counts, nil
}

// SweepHashtagUses removes some uses that are too old to count, and reports whether it found any.
func (s *Store) SweepHashtagUses(ctx context.Context) (bool, error) {
	return s.sweep(ctx, hashtagUsesTable, "created_at <= ?", s.now().Add(-TrendDays*clock.Day))
}
