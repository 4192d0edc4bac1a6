package upsert

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/parts"
	"fanline/internal/domain/text/valid"
	"fanline/internal/social/blog"
	"fanline/internal/storage/store"
)

// Blog is a blog to create or change.
type Blog struct {
	ExternalID, AuthorExternalID string
	domain.DraftChange
	Attachments attach.Change
	CreatedAt   *clock.Millis // nil for now
	// These three are nil to keep what the blog has, or for the default.
	Audience         *domain.Audience
	Commenters       *domain.Commenters
	GroupExternalIDs []string
}

type blogTask = task[Blog, *blog.View]

// maxClockSkew is how far the backend's clock may be from the node's. A time within it counts as the present.
const maxClockSkew = time.Minute

var errBlogDeleted = fault.On("externalId", fault.NotFound, "the blog with this externalId has been deleted")

// UpsertBlogs creates or changes blogs, and creates their authors if those are unknown. It notifies nobody.
// A new blog is delivered like any other, and appears in feeds at its CreatedAt.
func (s *Service) UpsertBlogs(ctx context.Context, actor *domain.User, items []Blog) ([]Result[*blog.View], error) {
	blogs := batch[Blog, *blog.View]{
		store: s.Store,
		field: "blogs",
		key:   func(b Blog) string { return fmt.Sprintf("externalId %q", b.ExternalID) },
		apply: func(tx *store.Tx, tasks []*blogTask) error {
			w, err := s.newBlogWriter(ctx, tx, actor, tasks)
			if err != nil {
				return err
			}
			for _, t := range tasks {
				if err := t.refuseOrFail(w.editOrQueue(ctx, t)); err != nil {
					return err
				}
			}
			return w.createQueued(ctx)
		},
	}
	return blogs.run(ctx, items)
}

// blogWriter applies the blogs of one transaction. It edits existing blogs one by one, and creates new ones together.
type blogWriter struct {
	blogs   *blog.Service
	tx      *store.Tx
	actor   *domain.User
	authors *namedUsers

	groupIDs       map[string]ident.GroupID // by external id, of the groups that exist, which are locked
	idByExternalID map[string]ident.BlogID  // of the blogs that exist, which are locked
	wasDeleted     func(externalID string) bool
	queued         []queuedBlog
}

// queuedBlog is a task that creates a blog, with the draft that it has been checked to give.
type queuedBlog struct {
	*blogTask
	draft domain.Draft
}

// newBlogWriter locks the authors, the groups and the blogs that the tasks name.
func (s *Service) newBlogWriter(
	ctx context.Context, tx *store.Tx, actor *domain.User, tasks []*blogTask,
) (*blogWriter, error) {
	authorExternalIDs := lists.Map(tasks, func(t *blogTask) string { return t.item.AuthorExternalID })
	authors, err := lockNamedUsers(ctx, tx, authorExternalIDs)
	if err != nil {
		return nil, err
	}
	groupIDs, err := lockGroupsOfBlogs(ctx, tx, tasks)
	if err != nil {
		return nil, err
	}
	externalIDs := lists.Map(tasks, func(t *blogTask) string { return t.item.ExternalID })
	ids, err := tx.BlogIDsByImportID(ctx, externalIDs)
	if err != nil {
		return nil, err
	}
	if err := tx.LockBlogs(ctx, slices.Collect(maps.Values(ids))...); err != nil {
		return nil, err
	}
	wasDeleted, err := tx.WasDeleted(ctx, store.Blogs, externalIDs)
	if err != nil {
		return nil, err
	}
	return &blogWriter{
		blogs: s.Blogs, tx: tx, actor: actor, authors: authors,
		groupIDs: groupIDs, idByExternalID: ids, wasDeleted: wasDeleted,
	}, nil
}

// groupsField is the input field in which an item names its groups.
const groupsField = "groupExternalIds"

// lockGroupsOfBlogs locks the groups that the tasks name, and returns their ids by their external ids.
func lockGroupsOfBlogs(ctx context.Context, tx *store.Tx, tasks []*blogTask) (map[string]ident.GroupID, error) {
	var externalIDs []string
	for _, t := range tasks {
		if named := lists.Distinct(t.item.GroupExternalIDs); len(named) <= domain.MaxBlogGroups {
			externalIDs = append(externalIDs, named...)
		}
	}
	return lockNamedGroups(ctx, tx, externalIDs)
}

func (w *blogWriter) checkGroups(item Blog) error {
	externalIDs := lists.Distinct(item.GroupExternalIDs)
	if err := blog.CheckGroupCount(groupsField, len(externalIDs)); err != nil {
		return err
	}
	for _, externalID := range externalIDs {
		if w.groupIDs[externalID] == 0 {
			return fault.On(groupsField, fault.NotFound, "no group has the externalId %.60q", externalID)
		}
	}
	return nil
}

// sharingOf returns the choices of an item that has passed checkGroups.
func (w *blogWriter) sharingOf(item Blog) domain.SharingChange {
	sharing := domain.SharingChange{Audience: item.Audience, Commenters: item.Commenters}
	if item.GroupExternalIDs != nil {
		idOf := func(externalID string) ident.GroupID { return w.groupIDs[externalID] }
		sharing.Groups = lists.Map(lists.Distinct(item.GroupExternalIDs), idOf)
	}
	return sharing
}

// editOrQueue validates a task. It then edits the blog if that exists, and otherwise queues it for createQueued.
func (w *blogWriter) editOrQueue(ctx context.Context, t *blogTask) error {
	item := t.item
	if err := valid.Key("externalId", item.ExternalID); err != nil {
		return err
	}
	if err := w.authors.check("authorExternalId", item.AuthorExternalID); err != nil {
		return err
	}
	if err := w.checkGroups(item); err != nil {
		return err
	}
	if stored := w.tx.Blog(w.idByExternalID[item.ExternalID]); stored != nil {
		return w.edit(ctx, t, stored)
	}

	if w.wasDeleted(item.ExternalID) {
		return errBlogDeleted
	}
	if err := checkCreatedAt(item.CreatedAt, w.tx.Now); err != nil {
		return err
	}
	draft, err := w.newDraft(ctx, item)
	if err != nil {
		return err
	}
	w.authors.queueIfMissing(item.AuthorExternalID, domain.BlankProfile())
	w.queued = append(w.queued, queuedBlog{blogTask: t, draft: draft})
	return nil
}

// newDraft returns the checked text of a new blog, and claims its uploads, which must be its author's.
func (w *blogWriter) newDraft(ctx context.Context, item Blog) (domain.Draft, error) {
	media, err := item.Attachments.Apply(nil)
	if err != nil {
		return domain.Draft{}, err
	}
	draft := domain.Draft{Media: media}.With(item.DraftChange)
	if err := w.blogs.Check(domain.Draft{}, draft); err != nil {
		return domain.Draft{}, err
	}
	return draft, w.tx.ClaimUploads(ctx, "media", w.authors.existing[item.AuthorExternalID].IDOrZero(), nil, media)
}

func checkCreatedAt(createdAt *clock.Millis, now clock.Millis) error {
	switch {
	case createdAt == nil:
		return nil
	case *createdAt > now.Add(maxClockSkew):
		return fault.On("createdAt", fault.Invalid, "createdAt is more than a minute ahead of the server's clock")
	case *createdAt < 0:
		return fault.On("createdAt", fault.Invalid, "createdAt is before 1970")
	default:
		return nil
	}
}

// timeOfCreation takes a time that has passed checkCreatedAt. Nothing is dated in the future, even within maxClockSkew.
func timeOfCreation(createdAt *clock.Millis, now clock.Millis) clock.Millis {
	if createdAt == nil {
		return now
	}
	return min(*createdAt, now)
}

func (w *blogWriter) edit(ctx context.Context, t *blogTask, stored *domain.Blog) error {
	author := w.authors.existing[t.item.AuthorExternalID]
	if author == nil || author.ID != stored.AuthorID {
		return w.authors.explainMismatch(ctx, stored.AuthorID, t.item.AuthorExternalID, errBlogDeleted)
	}
	t.value = &blog.View{Blog: stored, Author: author}
	edit := blog.Edit{Text: t.item.DraftChange, Attachments: t.item.Attachments, Sharing: w.sharingOf(t.item)}
	return w.blogs.EditAsBackend(ctx, w.tx, w.actor, t.value, edit, groupsField)
}

// createQueued creates the queued blogs and their unknown authors, and sets the values of their tasks.
func (w *blogWriter) createQueued(ctx context.Context) error {
	if err := w.authors.createQueued(ctx, w.actor); err != nil {
		return err
	}
	rows := make([]store.NewBlog, len(w.queued))
	for i, t := range w.queued {
		row, err := w.newRow(ctx, t.item, t.draft)
		if err != nil {
			return err
		}
		rows[i] = row
	}
	created, err := w.tx.CreateBlogs(ctx, rows...)
	if err != nil {
		return err
	}
	for i, b := range created {
		view := &blog.View{Blog: b, Author: w.tx.User(b.AuthorID)}
		if err := view.LoadStandings(ctx, w.tx); err != nil {
			return err
		}
		w.queued[i].value = view
		event := view.Event(domain.BlogCreated, w.actor)
		event.Backdated = w.tx.Now.Sub(b.CreatedAt) > maxClockSkew
		w.tx.Emit(event)
	}
	return nil
}

func (w *blogWriter) newRow(ctx context.Context, item Blog, draft domain.Draft) (store.NewBlog, error) {
	text, err := w.tx.BindMentions(ctx, draft.Content, parts.Version{})
	if err != nil {
		return store.NewBlog{}, err
	}
	return store.NewBlog{
		Draft:     draft,
		Sharing:   blog.NewSharing(w.tx, w.sharingOf(item)),
		Mentions:  text.Mentions,
		AuthorID:  w.authors.existing[item.AuthorExternalID].ID,
		CreatedAt: timeOfCreation(item.CreatedAt, w.tx.Now),
		ImportID:  &item.ExternalID,
	}, nil
}
