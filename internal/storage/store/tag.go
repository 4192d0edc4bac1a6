package store

import (
	"context"
	"fmt"

	"fanline/ent/blogtag"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/text/tags"
	"fanline/internal/storage/database"
)

// This file maintains blog_tags, the index of blogs by tag. Nodes cache the top of each tag's list, so a change to
// that list is logged, in the lane of the blog's author.

// tagHashesOf returns the tags in whose lists a blog belongs, in ascending order. An unlisted blog is in none.
func tagHashesOf(b *domain.Blog) []string {
	if b.IsUnlisted() {
		return nil
	}
	return lists.SortedDistinct(lists.Map(tags.Of(b.Draft), tags.Hash))
}

func (tx *Tx) changedTag(b *domain.Blog, hash string) {
	tx.changes = append(tx.changes, Change{Kind: TagOutboxes, Owner: b.AuthorID, Text: hash})
}

// withTagsSummedUp replaces the changes to tags with one for each author, which stands for every tag.
// So a batch of blogs with many tags does not make the nodes forget everything else too.
func withTagsSummedUp(changes []Change) []Change {
	for i, change := range changes {
		if change.Kind == TagOutboxes {
			changes[i].Text = ""
		}
	}
	return lists.Distinct(changes)
}

func (tx *Tx) addTags(ctx context.Context, blogs ...*domain.Blog) error {
	var rows [][]any
	for _, b := range blogs {
		for _, hash := range tagHashesOf(b) {
			rows = append(rows, []any{b.AuthorID, b.ID, hash, b.CreatedAt})
			tx.changedTag(b, hash)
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
	stored, err := tx.TagsOfBlogs(ctx, ids)
	if err != nil {
		return err
	}
	for i, b := range blogs {
		tx.changed(Blogs, b.AuthorID, int64(b.ID))
		for _, hash := range stored[i] {
			tx.changedTag(b, hash)
		}
	}
	if _, err := tx.ent.BlogTag.Delete().Where(blogtag.BlogIDIn(ids...)).Exec(ctx); err != nil {
		return fmt.Errorf("removing the tags of blogs: %w", err)
	}
	return tx.addTags(ctx, blogs...)
}

// TagsOfBlogs implements CacheableReads.
func (q cacheableQueries) TagsOfBlogs(ctx context.Context, ids []ident.BlogID) ([][]string, error) {
	type tagOfBlog struct {
		blog ident.BlogID
		hash string
	}
	fields := func(t *tagOfBlog) []any { return []any{&t.blog, &t.hash} }
	query := func(list string) string {
		return "SELECT blog_id, tag_hash FROM " + q.db.Index("blog_tags", "blog_tags_blog") +
			" WHERE blog_id IN " + list
	}
	rows, err := selectByIDs(ctx, q.queries, fields, query, sortedNonZero(ids))
	if err != nil {
		return nil, fmt.Errorf("reading the tags of blogs: %w", err)
	}
	byBlog := map[ident.BlogID][]string{}
	for _, row := range rows {
		byBlog[row.blog] = append(byBlog[row.blog], row.hash)
	}
	return lists.Map(ids, func(id ident.BlogID) []string { return byBlog[id] }), nil
}

// Tagged returns candidates for up to n blogs that carry a tag in its compared form, newest first.
// Some may be deleted or taken down.
func (s *Store) Tagged(
	ctx context.Context, viewer ident.UserID, tag string, after []int64, n int,
) ([]paging.Candidate, error) {
	order := sortOrder{column: "b.created_at", tiebreak: "b.blog_id"}
	read := func(after []int64, _, limit int) ([]screenedCandidate, error) {
		query := "SELECT b.created_at, b.blog_id, b.blog_id, " + s.authorIsVisible(viewer) +
			" FROM " + s.db.Index("blog_tags b", "blog_tags_list") + s.joinAuthor() +
			" WHERE b.tag_hash = ?" + s.andAfter(order, after) +
			" ORDER BY " + order.String() + " LIMIT ?"
		return database.Select(ctx, s.conn, screenedCandidateFields, query, tags.Hash(tag), limit)
	}
	candidates, err := firstPassingCandidates(ctx, after, n, read)
	if err != nil {
		return nil, fmt.Errorf("reading a tag's blogs: %w", err)
	}
	return candidates, nil
}
