package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fanline/ent"
	"fanline/ent/blog"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/tags"
	"fanline/internal/storage/database"
)

const (
	// headColumns selects a domain.BlogHead.
	headColumns = "id, author_id, created_at, like_count, repost_count, taken_down," +
		" audience, commenters, group_ids, confined"
	// blogColumns selects a whole blog from the table blogs, aliased as b.
	blogColumns = "b.id, b.author_id, b.created_at, b.like_count, b.repost_count, b.taken_down," +
		" b.audience, b.commenters, b.group_ids, b.confined," +
		" b.title, b.content, b.image_urls, b.media," +
		" b.metadata, b.tags, b.edited_at, b.import_id," +
		" b.mentions, b.comment_count, b.quote_of_id," +
		" b.poll, b.reaction_tally, b.vote_tally, b.take_down_reason"
)

// headFields returns the destinations of headColumns.
func headFields(b *domain.BlogHead) []any {
	return []any{
		&b.ID, &b.AuthorID, &b.CreatedAt, &b.LikeCount, &b.RepostCount, &b.TakenDown,
		(*int)(&b.Audience), (*int)(&b.Commenters), fromJSON{&b.Groups}, &b.Confined,
	}
}

// blogFields returns the destinations of blogColumns.
func blogFields(b *domain.Blog) []any {
	return append(headFields(&b.BlogHead),
		&b.Title, &b.Content, fromImageURLs{&b.Media}, fromJSON{&b.Media},
		(*textOrEmpty)(&b.Metadata), fromJSON{&b.Tags}, &b.EditedAt, (*textOrEmpty)(&b.ExternalID),
		fromJSON{&b.Mentions}, &b.CommentCount, &b.QuoteOf,
		fromJSON{&b.Poll}, fromJSON{&b.NamedLikes}, fromJSON{&b.Votes}, (*textOrEmpty)(&b.TakeDownReason))
}

func idOfBlog(b *domain.Blog) ident.BlogID { return b.ID }

func rowOfBlog(b *domain.Blog) row {
	r := row{id: int64(b.ID), owner: b.AuthorID, createdAt: b.CreatedAt}
	switch {
	case b.TakenDown:
		r.state = hiddenRow
	case b.IsUnlisted():
		r.state = unlistedRow
	}
	return r
}

// Blogs implements CacheableReads.
func (q cacheableQueries) Blogs(ctx context.Context, ids []ident.BlogID) ([]domain.Authored, error) {
	type blogAndAuthor struct {
		blog   domain.Blog
		author domain.User
	}
	var authored []domain.Authored
	for _, source := range blogSources {
		fields := func(r *blogAndAuthor) []any { return append(source.fields(&r.blog), userFields(&r.author)...) }
		query := func(list string) string {
			return "SELECT " + source.columns + ", " + userColumns +
				" FROM " + q.db.ByID(source.table+" b") +
				q.db.Join() + q.db.ByID("users u") + " ON u.id = b." + source.authorColumn +
				" WHERE b.id IN " + list
		}
		rows, err := selectByIDs(ctx, q.queries, fields, query, source.rowIDs(ids))
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", source.table, err)
		}
		for i := range rows {
			authored = append(authored, domain.Authored{Blog: &rows[i].blog, Author: &rows[i].author})
		}
	}
	return lists.Align(ids, authored, func(a domain.Authored) ident.BlogID { return a.Blog.ID }), nil
}

// BlogsAlone is Blogs without the authors. It returns nil for each blog that does not exist.
func (q cacheableQueries) BlogsAlone(ctx context.Context, ids []ident.BlogID) ([]*domain.Blog, error) {
	var blogs []*domain.Blog
	for _, source := range blogSources {
		query := func(list string) string {
			return "SELECT " + source.columns + " FROM " + q.db.ByID(source.table+" b") + " WHERE b.id IN " + list
		}
		rows, err := selectByIDs(ctx, q.queries, source.fields, query, source.rowIDs(ids))
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", source.table, err)
		}
		blogs = append(blogs, copyEach(rows)...)
	}
	return lists.Align(ids, blogs, idOfBlog), nil
}

// BlogHeads implements CacheableReads.
func (q cacheableQueries) BlogHeads(ctx context.Context, ids []ident.BlogID) ([]*domain.BlogHead, error) {
	var heads []*domain.BlogHead
	for _, source := range blogSources {
		query := func(list string) string {
			return "SELECT " + source.headColumns + " FROM " + q.db.ByID(source.table+" b") + " WHERE b.id IN " + list
		}
		rows, err := selectInChunks(ctx, q.queries, source.headFields, query, source.rowIDs(ids))
		if err != nil {
			return nil, fmt.Errorf("reading the heads of %s: %w", source.table, err)
		}
		heads = append(heads, copyEach(rows)...)
	}
	return lists.Align(ids, heads, func(b *domain.BlogHead) ident.BlogID { return b.ID }), nil
}

// BlogByIdempotencyKey returns the id of the author's blog that has the key, or zero.
func (q queries) BlogByIdempotencyKey(ctx context.Context, author ident.UserID, key string) (ident.BlogID, error) {
	const query = "SELECT id FROM blogs WHERE author_id = ? AND idempotency_key = ?"
	id, err := database.Count(ctx, q.conn, query, author, key)
	if err != nil {
		return 0, fmt.Errorf("finding a blog by its idempotency key: %w", err)
	}
	return ident.BlogID(id), nil
}

// BlogIDsByImportID maps each of the external ids that has a blog to that blog's id.
func (q queries) BlogIDsByImportID(ctx context.Context, importIDs []string) (map[string]ident.BlogID, error) {
	return lookUpIDs[ident.BlogID](ctx, q, uniqueColumn{table: blog.Table, name: blog.FieldImportID}, importIDs)
}

// NewBlog is a blog to create.
type NewBlog struct {
	domain.Draft
	Sharing        domain.Sharing
	Mentions       domain.Mentions
	QuoteOf        ident.BlogID
	AuthorID       ident.UserID
	CreatedAt      clock.Millis
	IdempotencyKey *string
	ImportID       *string // the external id
}

func blogInsert(client *ent.Client, b NewBlog) *ent.BlogCreate {
	create := client.Blog.Create().
		SetAuthorID(b.AuthorID).
		SetQuoteOfID(b.QuoteOf).
		SetNillableTitle(b.Title).
		SetContent(b.Content).
		SetNillableMetadata(domain.NilIfEmpty(b.Metadata)).
		SetNillablePoll(jsonIf(b.Poll != nil, b.Poll)).
		SetAudience(int(b.Sharing.Audience)).
		SetUnlisted(b.Sharing.IsUnlisted()).
		SetCommenters(int(b.Sharing.Commenters)).
		SetNillableGroupIds(groupsJSON(b.Sharing.Groups)).
		SetConfined(b.Sharing.Confined).
		SetCreatedAt(b.CreatedAt).
		SetDay(b.CreatedAt.Day()).
		SetNillableMentions(mentionsJSON(b.Mentions)).
		SetNillableIdempotencyKey(b.IdempotencyKey).
		SetNillableImportID(b.ImportID)
	imageURLs, media := mediaColumns(b.Media)
	create.SetNillableMedia(media)
	if len(imageURLs) > 0 {
		create.SetImageUrls(imageURLs)
	}
	if len(b.Tags) > 0 {
		create.SetTags(b.Tags)
	}
	return create
}

// CreateBlogs adds blogs in order, and schedules their deliveries. Their authors and their groups must be locked.
// If there are several, each must have an external id.
func (tx *Tx) CreateBlogs(ctx context.Context, blogs ...NewBlog) ([]*domain.Blog, error) {
	created, err := tx.addBlogs(ctx, blogs)
	if err != nil {
		return nil, err
	}
	listed := slices.DeleteFunc(slices.Clone(created), (*domain.Blog).IsUnlisted)
	if err := tx.scheduleDeliveries(ctx, listed...); err != nil {
		return nil, err
	}
	return created, nil
}

// ImportBlogs is CreateBlogs without the deliveries. Existing inboxes would lack
// the blogs, so the caller must have discarded them with RaiseEpoch.
func (tx *Tx) ImportBlogs(ctx context.Context, blogs []NewBlog) error {
	_, err := tx.addBlogs(ctx, blogs)
	return err
}

func (tx *Tx) addBlogs(ctx context.Context, blogs []NewBlog) ([]*domain.Blog, error) {
	created, err := tx.insertBlogs(ctx, blogs)
	if err != nil {
		return nil, fmt.Errorf("creating blogs: %w", err)
	}
	externalIDs := lists.Map(created, func(b *domain.Blog) string { return b.ExternalID })
	if err := tx.requireNotBarred(ctx, Blogs, externalIDs); err != nil {
		return nil, err
	}
	if err := tx.addTags(ctx, created...); err != nil {
		return nil, err
	}
	for _, b := range created {
		if err := tx.moveUploads(ctx, domain.Target{Blog: b.ID}, nil, b.Media); err != nil {
			return nil, err
		}
	}
	if err := tx.addHashtagUses(ctx, created...); err != nil {
		return nil, err
	}
	if err := tx.addGroupEntries(ctx, created, func(b *domain.Blog) []ident.GroupID { return b.Groups }); err != nil {
		return nil, err
	}
	if err := tx.added(ctx, blogsTable, lists.Map(created, rowOfBlog)...); err != nil {
		return nil, err
	}
	return created, nil
}

var errNoExternalID = errors.New("rows that are created together must each have an external id")

func (tx *Tx) insertBlogs(ctx context.Context, blogs []NewBlog) ([]*domain.Blog, error) {
	if len(blogs) == 1 {
		saved, err := blogInsert(tx.preparedEnt(), blogs[0]).Save(ctx)
		if err != nil {
			return nil, err
		}
		return []*domain.Blog{blogs[0].withID(saved.ID)}, nil
	}
	if slices.ContainsFunc(blogs, func(b NewBlog) bool { return b.ImportID == nil }) {
		return nil, errNoExternalID
	}
	for chunk := range slices.Chunk(blogs, maxInsertRows) {
		inserts := lists.Map(chunk, func(b NewBlog) *ent.BlogCreate { return blogInsert(tx.ent, b) })
		if err := tx.ent.Blog.CreateBulk(inserts...).Exec(ctx); err != nil {
			return nil, err
		}
	}
	// The ids of one insert need not be consecutive, so they are looked up.
	ids, err := tx.BlogIDsByImportID(ctx, lists.Map(blogs, func(b NewBlog) string { return *b.ImportID }))
	if err != nil {
		return nil, err
	}
	return lists.Map(blogs, func(b NewBlog) *domain.Blog { return b.withID(ids[*b.ImportID]) }), nil
}

// withID returns the blog as it is once stored.
func (b NewBlog) withID(id ident.BlogID) *domain.Blog {
	stored := &domain.Blog{
		BlogHead: domain.BlogHead{ID: id, AuthorID: b.AuthorID, CreatedAt: b.CreatedAt, Sharing: b.Sharing},
		Draft:    b.Draft,
		Mentions: b.Mentions,
		QuoteOf:  b.QuoteOf,
	}
	if b.ImportID != nil {
		stored.ExternalID = *b.ImportID
	}
	return stored
}

// updateBlog starts a change to a locked blog, and logs it.
func (tx *Tx) updateBlog(b *domain.Blog) *ent.BlogUpdate {
	tx.changed(Blogs, b.AuthorID, int64(b.ID))
	return tx.ent.Blog.Update().Where(blog.ID(b.ID), blog.AuthorID(b.AuthorID))
}

// EditBlog changes a locked blog's text. Every edit gets a later time than the
// last, even within one millisecond.
func (tx *Tx) EditBlog(ctx context.Context, b *domain.Blog, d domain.Draft, mentions domain.Mentions) error {
	if err := tx.moveUploads(ctx, domain.Target{Blog: b.ID}, b.Media, d.Media); err != nil {
		return err
	}
	retagged := !slices.Equal(tags.Of(b.Draft), tags.Of(d))
	reworded := !slices.Equal(b.Texts(), d.Texts())
	hashtagsBefore := tx.countedHashtags(b)
	b.Draft = d
	b.Mentions = mentions
	b.EditedAt = max(tx.Now, b.EditedAt+1)

	storedMentions := mentionsJSON(mentions)
	imageURLs, media := mediaColumns(d.Media)
	update := tx.updateBlog(b).
		SetNillableTitle(d.Title).
		SetContent(d.Content).
		SetImageUrls(imageURLs).
		SetNillableMedia(media).
		SetTags(d.Tags).
		SetNillableMetadata(domain.NilIfEmpty(d.Metadata)).
		SetNillableMentions(storedMentions).
		SetEditedAt(b.EditedAt)
	if reworded {
		update.SetSearchable(false)
	}
	// Ent ignores a nil value, so such a column has to be cleared.
	if d.Title == nil {
		update.ClearTitle()
	}
	if d.Metadata == "" {
		update.ClearMetadata()
	}
	if media == nil {
		update.ClearMedia()
	}
	if storedMentions == nil {
		update.ClearMentions()
	}
	if err := update.Exec(ctx); err != nil {
		return fmt.Errorf("editing a blog: %w", err)
	}
	if err := tx.updateHashtagUses(ctx, b, hashtagsBefore); err != nil {
		return err
	}
	if retagged {
		return tx.replaceTags(ctx, b)
	}
	return nil
}

// SetTakenDown takes a locked blog of a locked author out of their outbox, or puts it back.
func (tx *Tx) SetTakenDown(ctx context.Context, b *domain.Blog, takenDown bool) error {
	before, hashtagsBefore := rowOfBlog(b), tx.countedHashtags(b)
	b.TakenDown = takenDown
	if err := tx.updateBlog(b).SetTakenDown(takenDown).Exec(ctx); err != nil {
		return fmt.Errorf("changing a blog's take-down: %w", err)
	}
	if err := tx.updateHashtagUses(ctx, b, hashtagsBefore); err != nil {
		return err
	}
	return tx.moveBetweenOutboxes(ctx, b, before)
}

// moveBetweenOutboxes follows a change that may have altered a blog's state. A blog that comes into
// the outbox which followers read is delivered again, since inboxes that were built without it lack it.
func (tx *Tx) moveBetweenOutboxes(ctx context.Context, b *domain.Blog, before row) error {
	after := rowOfBlog(b)
	if after.state == before.state {
		return nil
	}
	if after.state == ordinaryRow {
		if err := tx.scheduleDeliveries(ctx, b); err != nil {
			return err
		}
	}
	return tx.changedState(ctx, blogsTable, before, after)
}

// DeleteBlog removes a locked blog of a locked author. Its cost does not depend on
// what refers to the blog, which the erasure removes later.
func (tx *Tx) DeleteBlog(ctx context.Context, b *domain.Blog) error {
	if len(tx.countedHashtags(b)) > 0 { // Trends must not wait for the erasure.
		if err := tx.removeHashtagUses(ctx, b); err != nil {
			return err
		}
	}
	return tx.remove(ctx, blogsTable, rowOfBlog(b))
}

// recordDeletedBlogs follows the removal of locked blogs. It releases their uploads, writes their tombstones,
// and schedules their erasure.
func (tx *Tx) recordDeletedBlogs(ctx context.Context, blogs []row) error {
	var media []domain.Medium
	for _, r := range blogs {
		media = append(media, tx.Blog(ident.BlogID(r.id)).Media...)
	}
	if err := tx.moveUploads(ctx, domain.Target{}, media, nil); err != nil {
		return err
	}
	externalIDs := lists.Map(blogs, func(r row) string { return tx.Blog(ident.BlogID(r.id)).ExternalID })
	if err := tx.recordDeletions(ctx, Blogs, externalIDs, tx.Now); err != nil {
		return err
	}
	return tx.scheduleErasure(ctx, blogs)
}
