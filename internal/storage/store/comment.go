package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/ent"
	"fanline/ent/comment"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/database"
)

// Changing a comment needs the locks on the comment, on its parent and on its blog.

const (
	// commentHeadColumns selects a domain.CommentHead. The column host_id holds the blog's author.
	commentHeadColumns = "id, host_id, blog_id, parent_id, reply_to_id, author_id, mentions," +
		" created_at, edited_at, reply_count, like_count, deleted, taken_down"
	// commentColumns selects a whole comment.
	commentColumns = commentHeadColumns + ", content, import_id, take_down_reason"
)

// commentHeadFields returns the destinations of commentHeadColumns.
func commentHeadFields(c *domain.CommentHead) []any {
	const columns = 16 // This leaves room for those that commentFields appends.
	return append(make([]any, 0, columns),
		&c.ID, &c.BlogAuthorID, &c.BlogID, &c.ParentID, &c.ReplyToID, &c.AuthorID, fromJSON{&c.Mentions},
		&c.CreatedAt, &c.EditedAt, &c.ReplyCount, &c.LikeCount, &c.Deleted, &c.TakenDown)
}

// commentFields returns the destinations of commentColumns.
func commentFields(c *domain.Comment) []any {
	return append(commentHeadFields(&c.CommentHead),
		&c.Content, (*textOrEmpty)(&c.ExternalID), (*textOrEmpty)(&c.TakeDownReason))
}

func idOfComment(c *domain.Comment) ident.CommentID { return c.ID }

func rowOfComment(c *domain.Comment) row {
	r := row{id: int64(c.ID), owner: c.BlogAuthorID, target: int64(c.BlogID), parent: int64(c.ParentID)}
	if c.Deleted || c.TakenDown {
		r.state = hiddenRow
	}
	return r
}

// Comments implements CacheableReads.
func (q cacheableQueries) Comments(ctx context.Context, ids []ident.CommentID) ([]*domain.Comment, error) {
	query := func(list string) string {
		return "SELECT " + commentColumns + " FROM " + q.db.ByID("comments") + " WHERE id IN " + list
	}
	rows, err := selectByIDs(ctx, q.queries, commentFields, query, ids)
	if err != nil {
		return nil, fmt.Errorf("reading comments: %w", err)
	}
	return lists.Align(ids, copyEach(rows), idOfComment), nil
}

// CommentHeads implements CacheableReads.
func (q cacheableQueries) CommentHeads(ctx context.Context, ids []ident.CommentID) ([]*domain.CommentHead, error) {
	query := func(list string) string {
		return "SELECT " + commentHeadColumns + " FROM " + q.db.ByID("comments") + " WHERE id IN " + list
	}
	rows, err := selectByIDs(ctx, q.queries, commentHeadFields, query, ids)
	if err != nil {
		return nil, fmt.Errorf("reading the heads of comments: %w", err)
	}
	return lists.Align(ids, copyEach(rows), func(c *domain.CommentHead) ident.CommentID { return c.ID }), nil
}

// ThreadKey returns the kind and the key under which a change to a thread is logged.
func ThreadKey(t domain.Thread) (Kind, int64) {
	if t.ParentID != 0 {
		return Replies, int64(t.ParentID)
	}
	return Threads, int64(t.BlogID)
}

// ThreadQuery asks for one page of a thread's comments.
type ThreadQuery struct {
	domain.Thread
	// BlogAuthor is needed because their shard holds the comments.
	BlogAuthor ident.UserID
	// After is the sort key after which the page starts, or nil for the first page.
	After []int64
}

// Threads implements CacheableReads.
func (q cacheableQueries) Threads(
	ctx context.Context, threads []ThreadQuery, oldestFirst bool, n int,
) ([][]paging.Candidate, error) {
	sources := lists.Map(threads, func(thread ThreadQuery) listSource {
		where := fmt.Sprintf("blog_id = %d AND parent_id = %d", thread.BlogID, thread.ParentID) +
			q.andOnShardsOf(commentsTable, []row{{owner: thread.BlogAuthor}}) +
			q.andAfter(byCreation(oldestFirst), thread.After)
		return listSource{itemColumn: "id", from: q.db.Index("comments", "comments_thread"), where: where}
	})
	candidates, err := q.candidatesOfEach(ctx, sources, oldestFirst, n)
	if err != nil {
		return nil, fmt.Errorf("listing comments: %w", err)
	}
	return candidates, nil
}

// CommentsBy returns up to n candidates for each query, whose owner is their author, newest first.
func (q queries) CommentsBy(ctx context.Context, pages []paging.Query, n int) ([][]paging.Candidate, error) {
	sources := lists.Map(pages, func(page paging.Query) listSource {
		where := fmt.Sprintf("author_id = %d", page.Owner) + q.andAfter(byCreation(false), page.After)
		return listSource{itemColumn: "id", from: q.db.Index("comments", "comments_by_author"), where: where}
	})
	candidates, err := q.candidatesOfEach(ctx, sources, false, n)
	if err != nil {
		return nil, fmt.Errorf("listing a user's comments: %w", err)
	}
	return candidates, nil
}

// CommentByIdempotencyKey returns the id of the author's comment that has the key, or zero.
func (q queries) CommentByIdempotencyKey(
	ctx context.Context, author ident.UserID, key string,
) (ident.CommentID, error) {
	query := "SELECT id FROM comments WHERE author_id = ? AND idempotency_key = ?" + q.forShareIfSharded()
	id, err := database.Count(ctx, q.conn, query, author, key)
	if err != nil {
		return 0, fmt.Errorf("finding a comment by its idempotency key: %w", err)
	}
	return ident.CommentID(id), nil
}

// CommentIDsByImportID maps each of the external ids that has a comment to that comment's id.
func (q queries) CommentIDsByImportID(ctx context.Context, importIDs []string) (map[string]ident.CommentID, error) {
	column := uniqueColumn{table: comment.Table, name: comment.FieldImportID}
	return lookUpIDs[ident.CommentID](ctx, q, column, importIDs)
}

// LockCommentsInThreads locks comments together with their parents and with what they answer.
func (tx *Tx) LockCommentsInThreads(ctx context.Context, ids []ident.CommentID) error {
	heads, err := tx.CommentHeads(ctx, ids)
	if err != nil {
		return err
	}
	for _, c := range lists.NonNil(heads) {
		ids = append(ids, c.ParentID, c.ReplyToID)
	}
	return tx.LockComments(ctx, ids...)
}

// NewComment is a comment to create.
type NewComment struct {
	Blog *domain.Blog
	// ReplyTo is the comment that it answers, or nil.
	ReplyTo *domain.Comment
	// AuthorID is zero for a comment that is deleted from the start, and only holds the place above its replies.
	AuthorID       ident.UserID
	Content        string
	Mentions       domain.Mentions
	CreatedAt      clock.Millis
	IdempotencyKey *string
	ExternalID     string
}

// withID returns the comment as it is once stored.
func (n NewComment) withID(id ident.CommentID) *domain.Comment {
	head := domain.CommentHead{
		ID:           id,
		Thread:       n.thread(),
		ReplyToID:    n.replyToID(),
		BlogAuthorID: n.Blog.AuthorID,
		AuthorID:     n.AuthorID,
		Mentions:     n.Mentions,
		CreatedAt:    n.CreatedAt,
		Deleted:      n.AuthorID == 0,
	}
	return &domain.Comment{CommentHead: head, Content: n.Content, ExternalID: n.ExternalID}
}

func (n NewComment) thread() domain.Thread {
	if n.ReplyTo == nil {
		return domain.Thread{BlogID: n.Blog.ID}
	}
	return n.ReplyTo.Replies()
}

func (n NewComment) replyToID() ident.CommentID {
	if n.ReplyTo == nil {
		return 0
	}
	return n.ReplyTo.ID
}

func (tx *Tx) commentInsert(n NewComment) *ent.CommentCreate {
	thread := n.thread()
	return tx.ent.Comment.Create().
		SetHostID(n.Blog.AuthorID).
		SetBlogID(thread.BlogID).
		SetParentID(thread.ParentID).
		SetReplyToID(n.replyToID()).
		SetAuthorID(n.AuthorID).
		SetDeleted(n.AuthorID == 0).
		SetContent(n.Content).
		SetNillableMentions(mentionsJSON(n.Mentions)).
		SetCreatedAt(n.CreatedAt).
		SetNillableIdempotencyKey(n.IdempotencyKey).
		SetNillableImportID(domain.NilIfEmpty(n.ExternalID))
}

// CreateComments adds comments of locked authors in order. The transaction treats them as locked.
// If there are several, each must have an external id.
func (tx *Tx) CreateComments(ctx context.Context, comments ...NewComment) ([]*domain.Comment, error) {
	created, err := tx.insertComments(ctx, comments)
	if err != nil {
		return nil, fmt.Errorf("creating comments: %w", err)
	}
	externalIDs := lists.Map(created, func(c *domain.Comment) string { return c.ExternalID })
	if err := tx.requireNotBarred(ctx, Comments, externalIDs); err != nil {
		return nil, err
	}
	if tx.comments == nil {
		tx.comments = map[ident.CommentID]*domain.Comment{}
	}
	for _, c := range created {
		tx.comments[c.ID] = c
	}
	if err := tx.added(ctx, commentsTable, lists.Map(created, rowOfComment)...); err != nil {
		return nil, err
	}
	return created, nil
}

func (tx *Tx) insertComments(ctx context.Context, comments []NewComment) ([]*domain.Comment, error) {
	if len(comments) == 1 {
		saved, err := tx.commentInsert(comments[0]).Save(ctx)
		if err != nil {
			return nil, err
		}
		return []*domain.Comment{comments[0].withID(saved.ID)}, nil
	}
	externalIDs := lists.Map(comments, func(n NewComment) string { return n.ExternalID })
	if slices.Contains(externalIDs, "") {
		return nil, errNoExternalID
	}
	for chunk := range slices.Chunk(comments, maxInsertRows) {
		if err := tx.ent.Comment.CreateBulk(lists.Map(chunk, tx.commentInsert)...).Exec(ctx); err != nil {
			return nil, err
		}
	}
	// The ids of one insert need not be consecutive, so they are looked up.
	ids, err := tx.CommentIDsByImportID(ctx, externalIDs)
	if err != nil {
		return nil, err
	}
	return lists.Map(comments, func(n NewComment) *domain.Comment { return n.withID(ids[n.ExternalID]) }), nil
}

// EditComment changes a comment's text. Every edit gets a later time than the last.
func (tx *Tx) EditComment(ctx context.Context, c *domain.Comment, content string, mentions domain.Mentions) error {
	c.Content = content
	c.Mentions = mentions
	c.EditedAt = max(tx.Now, c.EditedAt+1)
	tx.changed(Comments, c.BlogAuthorID, int64(c.ID))

	update := tx.ent.Comment.Update().Where(comment.ID(c.ID)).SetContent(content).SetEditedAt(c.EditedAt)
	if stored := mentionsJSON(mentions); stored != nil {
		update.SetMentions(*stored)
	} else {
		update.ClearMentions()
	}
	if err := update.Exec(ctx); err != nil {
		return fmt.Errorf("editing a comment: %w", err)
	}
	return nil
}

// SetCommentTakenDown takes a comment down, or puts it back. It must not be deleted, or in that state already.
func (tx *Tx) SetCommentTakenDown(ctx context.Context, c *domain.Comment, takenDown bool) error {
	before := rowOfComment(c)
	c.TakenDown = takenDown
	if err := tx.ent.Comment.Update().Where(comment.ID(c.ID)).SetTakenDown(takenDown).Exec(ctx); err != nil {
		return fmt.Errorf("changing a comment's take-down: %w", err)
	}
	return tx.changedState(ctx, commentsTable, before, rowOfComment(c))
}

// DeleteComments wipes comments that are not deleted yet. Its cost does not depend on
// their likes or replies. The erasure removes what refers to them, and then the rows.
func (tx *Tx) DeleteComments(ctx context.Context, comments ...*domain.Comment) error {
	rows := lists.Map(comments, rowOfComment)
	externalIDs := lists.Map(comments, func(c *domain.Comment) string { return c.ExternalID })
	if err := tx.recordDeletions(ctx, Comments, externalIDs, tx.Now); err != nil {
		return err
	}
	for _, c := range comments {
		c.Deleted = true
		c.TakenDown, c.TakeDownReason = false, ""
		c.AuthorID = 0
		c.Content = ""
		c.Mentions = domain.Mentions{}
		c.ExternalID = ""
		c.EditedAt = 0
	}
	err := tx.ent.Comment.Update().
		Where(comment.IDIn(lists.Map(comments, idOfComment)...)).
		SetDeleted(true).SetErasing(true).SetTakenDown(false).ClearTakeDownReason().
		SetAuthorID(0).SetContent("").SetEditedAt(0).
		ClearMentions().ClearIdempotencyKey().ClearImportID().
		Exec(ctx)
	if err != nil {
		return fmt.Errorf("deleting comments: %w", err)
	}
	return tx.removed(ctx, commentsTable, rows...)
}

// setErasing queues locked comments for the erasure, or takes them off its queue. It skips any that are not deleted.
func (tx *Tx) setErasing(ctx context.Context, ids []int64, erasing bool) error {
	var deleted []ident.CommentID
	for _, id := range ids {
		if c := tx.Comment(ident.CommentID(id)); c != nil && c.Deleted {
			deleted = append(deleted, c.ID)
			tx.changed(Comments, c.BlogAuthorID, id)
		}
	}
	if len(deleted) == 0 {
		return nil
	}
	return tx.ent.Comment.Update().Where(comment.IDIn(deleted...)).SetErasing(erasing).Exec(ctx)
}
