package upsert

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/parts"
	"fanline/internal/domain/text/valid"
	"fanline/internal/social/comment"
	"fanline/internal/storage/store"
)

// Comment is a comment to create or change. Of one that exists, only the content can change.
type Comment struct {
	ExternalID, Blog, Author string
	ReplyTo                  string // empty for a top-level comment
	Content                  string
	CreatedAt                *clock.Millis // nil for now
}

type commentTask = task[Comment, *comment.View]

var (
	errCommentDeleted = fault.On("externalId", fault.NotFound, "the comment with this externalId has been deleted")
	errNoReplyTarget  = fault.On("replyToExternalId", fault.NotFound,
		"no comment on that blog has this replyToExternalId, or it has been deleted")
)

// UpsertComments creates or changes comments, whatever the blogs' audiences and whoCanComment. It creates their authors
// if those are unknown, and notifies nobody.
func (s *Service) UpsertComments(
	ctx context.Context, actor *domain.User, items []Comment,
) ([]Result[*comment.View], error) {
	comments := batch[Comment, *comment.View]{
		store: s.Store,
		field: "comments",
		key:   func(c Comment) string { return fmt.Sprintf("externalId %q", c.ExternalID) },
		apply: func(tx *store.Tx, tasks []*commentTask) error {
			w := &commentWriter{comments: s.Comments, tx: tx, actor: actor}
			if err := w.lock(ctx, tasks); err != nil {
				return err
			}
			for i, t := range tasks {
				isAnswered := func(earlier *commentTask) bool { return earlier.item.ExternalID == t.item.ReplyTo }
				if slices.ContainsFunc(w.queued, isAnswered) {
					return splitError{index: i} // A reply needs the id of what it answers.
				}
				if err := t.refuseOrFail(w.editOrQueue(ctx, t)); err != nil {
					return err
				}
			}
			return w.createQueued(ctx)
		},
	}
	return comments.run(ctx, items)
}

// commentWriter applies the comments of one transaction, as blogWriter does blogs.
type commentWriter struct {
	comments *comment.Service
	tx       *store.Tx
	actor    *domain.User

	authors        *namedUsers
	blogs          namedBlogs
	idByExternalID map[string]ident.CommentID
	wasDeleted     func(externalID string) bool
	queued         []*commentTask
}

// lock locks the authors, the blogs and the comments that the tasks name, and whatever those comments answer.
func (w *commentWriter) lock(ctx context.Context, tasks []*commentTask) (err error) {
	var authors, blogs, comments []string
	for _, t := range tasks {
		authors, blogs = append(authors, t.item.Author), append(blogs, t.item.Blog)
		comments = append(comments, t.item.ExternalID, t.item.ReplyTo)
	}
	if w.authors, err = lockNamedUsers(ctx, w.tx, authors); err != nil {
		return err
	}
	if w.blogs, err = lockNamedBlogs(ctx, w.tx, blogs); err != nil {
		return err
	}
	if w.idByExternalID, err = w.tx.CommentIDsByImportID(ctx, comments); err != nil {
		return err
	}
	if err := w.tx.LockCommentsInThreads(ctx, slices.Collect(maps.Values(w.idByExternalID))); err != nil {
		return err
	}
	w.wasDeleted, err = w.tx.WasDeleted(ctx, store.Comments, comments)
	return err
}

// stored returns the locked comment with an external id, or nil.
func (w *commentWriter) stored(externalID string) *domain.Comment {
	if c := w.tx.Comment(w.idByExternalID[externalID]); c != nil && !c.Deleted {
		return c
	}
	return nil
}

func (w *commentWriter) editOrQueue(ctx context.Context, t *commentTask) error {
	item, host := t.item, w.blogs[t.item.Blog]
	if err := valid.Key("externalId", item.ExternalID); err != nil {
		return err
	}
	if err := w.authors.check("authorExternalId", item.Author); err != nil {
		return err
	}
	if host == nil {
		return errNoBlog
	}
	t.value = &comment.View{Comment: w.stored(item.ExternalID), Blog: host, Author: w.authors.existing[item.Author]}
	if t.value.Comment != nil {
		return w.edit(ctx, t.value, item)
	}

	if w.wasDeleted(item.ExternalID) {
		return errCommentDeleted
	}
	answered := w.stored(item.ReplyTo)
	if item.ReplyTo != "" && (answered == nil || answered.BlogID != host.ID) {
		return errNoReplyTarget
	}
	if err := checkCreatedAt(item.CreatedAt, w.tx.Now); err != nil {
		return err
	}
	if err := w.checkText(ctx, t.value, answered, item.Content); err != nil {
		return err
	}
	w.authors.queueIfMissing(item.Author, domain.BlankProfile())
	w.queued = append(w.queued, t)
	return nil
}

// checkText checks new text by a view's author on its blog, in answer to a comment that may be nil.
func (w *commentWriter) checkText(ctx context.Context, v *comment.View, answered *domain.Comment, text string) error {
	if err := w.comments.CheckContent(text); err != nil {
		return err
	}
	if err := checkUnblocked(ctx, w.tx, "blogExternalId", v.Author, v.Blog.AuthorID); err != nil || answered == nil {
		return err
	}
	above := lists.NonNil([]*domain.Comment{answered, w.tx.Comment(answered.ParentID)})
	authors := lists.Map(above, func(c *domain.Comment) ident.UserID { return c.AuthorID })
	return checkUnblocked(ctx, w.tx, "replyToExternalId", v.Author, authors...)
}

func (w *commentWriter) edit(ctx context.Context, v *comment.View, item Comment) error {
	content := item.Content
	switch {
	case v.BlogID != v.Blog.ID:
		return fault.On("blogExternalId", fault.Invalid, "the comment exists on another blog, and never moves")
	case v.Author == nil || v.Author.ID != v.AuthorID:
		return w.authors.explainMismatch(ctx, v.AuthorID, item.Author, errCommentDeleted)
	case content == v.Content:
		return nil
	}
	if err := w.checkText(ctx, v, w.tx.Comment(v.ReplyToID), content); err != nil {
		return err
	}
	text, err := w.tx.BindMentions(ctx, content, v.Text())
	if err != nil {
		return err
	}
	w.emit(domain.CommentUpdated, v)
	return w.tx.EditComment(ctx, v.Comment, content, text.Mentions)
}

func (w *commentWriter) emit(t domain.EventType, v *comment.View) {
	w.tx.Emit(domain.CommentEvent(t, w.actor, v.Author, v.Blog.Blog, v.Comment))
}

func (w *commentWriter) createQueued(ctx context.Context) error {
	if err := w.authors.createQueued(ctx, w.actor); err != nil {
		return err
	}
	rows := make([]store.NewComment, len(w.queued))
	for i, t := range w.queued {
		text, err := w.tx.BindMentions(ctx, t.item.Content, parts.Version{})
		if err != nil {
			return err
		}
		t.value.Author = w.authors.existing[t.item.Author]
		rows[i] = store.NewComment{
			Blog: t.value.Blog.Blog, ReplyTo: w.stored(t.item.ReplyTo), AuthorID: t.value.Author.ID,
			Content: text.Text, Mentions: text.Mentions,
			CreatedAt: timeOfCreation(t.item.CreatedAt, w.tx.Now), ExternalID: t.item.ExternalID,
		}
	}
	created, err := w.tx.CreateComments(ctx, rows...)
	for i, c := range created {
		w.queued[i].value.Comment = c
		w.emit(domain.CommentCreated, w.queued[i].value)
	}
	return err
}
