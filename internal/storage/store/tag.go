package store

import (
	"context"
	"fmt"

	"fanline/ent/blogtag"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/text/fold"
	"fanline/internal/domain/text/parts"
	"fanline/internal/storage/database"
)

// This file maintains blog_tags, the index of blogs by tag.
// No node caches it, so its changes need no record in the change log.

func tagHash(tag string) string { return domain.Digest(fold.Tag(tag)) }

// tagsOf returns the tags that a blog was given, and its hashtags.
func tagsOf(d domain.Draft) []string { return append(parts.Hashtags(d.Content), d.Tags...) }

func (tx *Tx) addTags(ctx context.Context, blogs ...*domain.Blog) error {
	var rows [][]any
	for _, b := range blogs {
		if b.IsUnlisted() {
			continue // It is in no tag's list.
		}
		for _, hash := range lists.SortedDistinct(lists.Map(tagsOf(b.Draft), tagHash)) {
			rows = append(rows, []any{b.AuthorID, b.ID, hash, b.CreatedAt})
		}
	}
	return tx.insert(ctx, tagsTable.Name, "author_id, blog_id, tag_hash, created_at", rows)
}

// replaceTags brings the index rows of locked blogs in step with their tags.
func (tx *Tx) replaceTags(ctx context.Context, blogs ...*domain.Blog) error {
	if len(blogs) == 0 {
		return nil
	}
	ids := lists.Map(blogs, idOfBlog)
	if _, err := tx.ent.BlogTag.Delete().Where(blogtag.BlogIDIn(ids...)).Exec(ctx); err != nil {
		return fmt.Errorf("removing the tags of blogs: %w", err)
	}
	return tx.addTags(ctx, blogs...)
}

var hashtagBackfill = backfill{table: "blogs", progressColumn: "unindexed_hashtags", batchSize: maxListSize}

// IndexHashtags indexes the hashtags of some blogs that came with an upgrade or a restore.
// It reports whether there were any.
func (s *Store) IndexHashtags(ctx context.Context) (bool, error) {
	return s.backfillStep(ctx, hashtagBackfill, func(tx *Tx, ids []int64) error {
		// A hashtag starts with either the ASCII number sign or the full-width one.
		query := "SELECT id FROM blogs WHERE id IN " + database.List(ids) +
			" AND (content LIKE '%#%' OR content LIKE '%＃%')"
		tagged, err := database.Column[ident.BlogID](ctx, tx.conn, query)
		if err != nil {
			return fmt.Errorf("finding blogs with hashtags: %w", err)
		}
		if err := tx.LockBlogs(ctx, tagged...); err != nil {
			return err
		}
		existing := lists.NonNil(lists.Map(tagged, tx.Blog))
		return tx.replaceTags(ctx, existing...)
	})
}

// Tagged returns candidates for up to n blogs that carry a tag, newest first. Some may be deleted or taken down.
func (s *Store) Tagged(
	ctx context.Context, viewer ident.UserID, tag string, after []int64, n int,
) ([]paging.Candidate, error) {
	order := sortOrder{column: "b.created_at", tiebreak: "b.blog_id"}
	read := func(after []int64, _, limit int) ([]screenedCandidate, error) {
		query := "SELECT b.created_at, b.blog_id, b.blog_id, " + s.authorIsVisible(viewer) +
			" FROM " + s.db.Index("blog_tags b", "blog_tags_list") + s.joinAuthor() +
			" WHERE b.tag_hash = ?" + s.andAfter(order, after) +
			" ORDER BY " + order.String() + " LIMIT ?"
		return database.Select(ctx, s.conn, screenedCandidateFields, query, tagHash(tag), limit)
	}
	candidates, err := firstPassingCandidates(ctx, after, n, read)
	if err != nil {
		return nil, fmt.Errorf("reading a tag's blogs: %w", err)
	}
	return candidates, nil
}
