package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// RepostBy returns a user's repost of a blog, or nil.
func (q queries) RepostBy(ctx context.Context, user ident.UserID, original ident.BlogID) (*domain.Blog, error) {
	query := "SELECT " + repostedBlogs.columns +
		" FROM " + q.db.Index("reposts b", "reposts_pair") +
		" WHERE b.user_id = ? AND b.blog_id = ?"
	rows, err := database.Select(ctx, q.conn, repostedBlogs.fields, query, user, original)
	if err != nil {
		return nil, fmt.Errorf("reading a repost: %w", err)
	}
	if len(rows) == 0 {
		return nil, nil
	}
	return &rows[0], nil
}

// AddRepost adds a locked user's repost of a locked blog, and schedules its delivery.
func (tx *Tx) AddRepost(ctx context.Context, user ident.UserID, original ident.BlogID) (*domain.Blog, error) {
	saved, err := tx.preparedEnt().Repost.Create().SetUserID(user).SetBlogID(original).SetCreatedAt(tx.Now).Save(ctx)
	if err != nil {
		return nil, fmt.Errorf("creating a repost: %w", err)
	}
	repost := &domain.Blog{BlogHead: domain.BlogHead{
		ID: ident.RepostBase + ident.BlogID(saved.ID), AuthorID: user, CreatedAt: tx.Now, RepostOf: original,
	}}
	inserted := rowOfRepost(repost)
	inserted.createdAt = tx.Now
	if err := tx.added(ctx, repostsTable, inserted); err != nil {
		return nil, err
	}
	if err := tx.scheduleDeliveries(ctx, repost); err != nil {
		return nil, err
	}
	return repost, nil
}

// RemoveRepost removes a repost whose author and original are locked.
func (tx *Tx) RemoveRepost(ctx context.Context, repost *domain.Blog) error {
	return tx.remove(ctx, repostsTable, rowOfRepost(repost))
}

func rowOfRepost(b *domain.Blog) row {
	return row{id: int64(repostedBlogs.rowID(b.ID)), owner: b.AuthorID, target: int64(b.RepostOf)}
}

// AllRepostsOf implements CacheableReads.
func (q cacheableQueries) AllRepostsOf(ctx context.Context, originals []ident.BlogID) ([][]domain.BlogHead, error) {
	query := func(list string) string {
		return "SELECT " + repostColumns + " FROM " + q.db.Index("reposts b", "reposts_list") +
			" WHERE b.blog_id IN " + list
	}
	rows, err := selectByIDs(ctx, q.queries, repostFields, query, lists.SortedDistinct(originals))
	if err != nil {
		return nil, fmt.Errorf("reading the reposts of blogs: %w", err)
	}
	byOriginal := map[ident.BlogID][]domain.BlogHead{}
	for _, repost := range rows {
		byOriginal[repost.RepostOf] = append(byOriginal[repost.RepostOf], repost)
	}
	return lists.Map(originals, func(id ident.BlogID) []domain.BlogHead { return byOriginal[id] }), nil
}

// RepostsOf implements CacheableReads.
func (q cacheableQueries) RepostsOf(
	ctx context.Context, originals []domain.BlogHead, by []ident.UserID, span domain.Span,
) ([]domain.Entry, error) {
	var entries []domain.Entry
	wanted := setOf(by)
	for _, query := range q.repostQueries(originals, by, span) {
		rows, err := database.Select(ctx, q.conn, outboxRowFields, query)
		if err != nil {
			return nil, fmt.Errorf("finding earlier reposts: %w", err)
		}
		for _, r := range rows {
			if wanted[ident.UserID(r.owner)] && span.Contains(r.Entry) {
				entries = append(entries, r.Entry)
			}
		}
	}
	return entries, nil
}

// repostQueries returns queries whose rows include the users' reposts of the originals. For each
// original, they either read all its reposts or look up each of the users, whichever takes fewer rows.
func (q queries) repostQueries(originals []domain.BlogHead, users []ident.UserID, span domain.Span) []string {
	var rare, popular []ident.BlogID
	for _, b := range originals {
		if b.RepostCount <= len(users) {
			rare = append(rare, b.ID)
		} else {
			popular = append(popular, b.ID)
		}
	}
	query := func(index, where string) string {
		return "SELECT " + outboxIndexes[domain.RepostOutbox].entryColumns + ", user_id" +
			" FROM " + q.db.Index("reposts", index) +
			" WHERE " + where + andInTimeOf(span)
	}
	var selects []string
	for blogs := range slices.Chunk(rare, maxListSize) {
		selects = append(selects, query("reposts_list", "blog_id IN "+database.List(blogs)))
	}
	// Each pair of a user and a blog is one index range, and MySQL gives up on ranges at about 30,000.
	const blogsPerQuery = 25
	for blogs := range slices.Chunk(popular, blogsPerQuery) {
		for someUsers := range slices.Chunk(users, maxListSize) {
			where := "user_id IN " + database.List(someUsers) + " AND blog_id IN " + database.List(blogs)
			selects = append(selects, query("reposts_pair", where))
		}
	}
	return selects
}
