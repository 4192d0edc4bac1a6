package blog

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/parts"
	"fanline/internal/domain/text/tags"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/notification/notify"
	"fanline/internal/storage/store"
)

// View is a blog that the visibility rules have allowed for one viewer.
type View struct {
	*domain.Blog
	Author *domain.User
	// Relations say whether the viewer likes or hides the blog. They also include those of the viewer's relations to
	// the author that the visibility check needed. For any other relation, use Service.HasRelation.
	Relations domain.Relations
	// standings are the viewer's in the blog's groups, if the visibility check or IsPublic needs them.
	standings []domain.GroupStanding
	// Original is the reposted blog if this one is a repost, and otherwise nil.
	Original *View
}

// viewRelations are the relations to a blog that are loaded for every View.
const viewRelations = domain.Likes | domain.Hides

// RelationsToLoad returns all of a viewer's relations that loading a blog for everyone may read in a scope.
func RelationsToLoad(scope visibility.Scope) domain.Relations {
	return viewRelations | scope.NeedsAtMost(domain.Everyone)
}

// Event returns an event about the blog. The actor may be nil.
func (v *View) Event(t domain.EventType, actor *domain.User) domain.Event {
	event := domain.BlogEvent(t, actor, v.Author, v.Blog)
	if t == domain.BlogCreated {
		event.Unlisted, event.InGroups = v.IsUnlisted(), v.Groups
		event.InTags = lists.Map(v.ListedTags(), func(tag string) int64 { return tags.Key(tags.Hash(tag)) })
	}
	return event
}

// ListedTags returns the compared forms of the tags in whose lists the blog is.
func (v *View) ListedTags() []string {
	if v.IsUnlisted() {
		return nil
	}
	return tags.Of(v.Draft)
}

// IsReadable reports whether the viewer may read the blog.
// It is for views that were loaded in a scope wider than visibility.Readable.
func (v *View) IsReadable(viewer *domain.User, now clock.Millis) bool {
	return visibility.Readable.Allows(v.facts(viewer, now))
}

// IsPublic reports whether a visitor may read a blog that has uploads.
func (v *View) IsPublic(now clock.Millis) bool {
	asVisitor := visibility.Facts{Author: v.Author, Blog: v.BlogHead, Now: now}
	for _, standing := range v.standings {
		asVisitor.Groups = append(asVisitor.Groups, domain.GroupStanding{GroupHead: standing.GroupHead})
	}
	return visibility.Readable.Allows(asVisitor)
}

// hasUploadsInGroups reports whether IsPublic needs the standings.
func hasUploadsInGroups(b *domain.Blog) bool {
	return len(b.Groups) > 0 && len(domain.UploadsIn(b.Media)) > 0
}

// LoadStandings completes the author's view of a blog that the transaction has written.
func (v *View) LoadStandings(ctx context.Context, tx *store.Tx) error {
	if !hasUploadsInGroups(v.Blog) {
		return nil
	}
	standings, err := store.Standings(ctx, tx, v.AuthorID, v.Groups)
	v.standings = standings.In(v.Groups)
	return err
}

// IsReportable reports whether the viewer may report the blog. It is for views that LockedView has returned.
func (v *View) IsReportable(viewer *domain.User, now clock.Millis) bool {
	return visibility.Reportable.Allows(v.facts(viewer, now))
}

func (v *View) facts(viewer *domain.User, now clock.Millis) visibility.Facts {
	return visibility.Facts{
		Viewer: viewer, Author: v.Author, Blog: v.BlogHead, Relations: v.Relations, Groups: v.standings, Now: now,
	}
}

// Topic returns the blog as the topic of a notification.
func (v *View) Topic() notify.Topic {
	return notify.Topic{Authored: domain.Authored{Blog: v.Blog, Author: v.Author}}
}

// CommentTopic returns a comment on the blog as the topic of a notification.
func (v *View) CommentTopic(comment *domain.Comment) notify.Topic {
	topic := v.Topic()
	topic.Comment = comment
	return topic
}

// Text returns the blog's content with its mentions.
func (v *View) Text() parts.Version { return parts.Version{Text: v.Content, Mentions: v.Mentions} }

// factReader is a transaction or the node's cache.
type factReader interface {
	store.GroupReader
	Relations(
		ctx context.Context, viewer ident.UserID, wanted domain.Relations, targets []domain.Target,
	) ([]domain.Relations, error)
}

// allowedViews returns a view for each blog, or nil where the blog is missing or the scope does not allow it.
func allowedViews(
	ctx context.Context, reader factReader, now clock.Millis,
	viewer *domain.User, scope visibility.Scope, blogs []domain.Authored,
) ([]*View, error) {
	// The views point into existing, so that a whole page of them takes one allocation.
	views := make([]*View, len(blogs))
	existing := make([]View, 0, len(blogs))
	for i, b := range blogs {
		if b.Blog != nil {
			existing = append(existing, View{Blog: b.Blog, Author: b.Author})
			views[i] = &existing[len(existing)-1]
		}
	}
	if err := loadFacts(ctx, reader, viewer, scope, viewRelations, existing); err != nil {
		return nil, err
	}
	for i, view := range views {
		if view != nil && !scope.Allows(view.facts(viewer, now)) {
			*view = View{} // The other views keep existing alive, and it must not keep this text.
			views[i] = nil
		}
	}
	return views, nil
}

// loadFacts loads, for all the views at once, the wanted relations and whatever else the scope needs.
func loadFacts(
	ctx context.Context, reader factReader, viewer *domain.User, scope visibility.Scope,
	wanted domain.Relations, views []View,
) error {
	targets := make([]domain.Target, len(views))
	var groupIDs []ident.GroupID
	for i := range views {
		view := &views[i]
		wanted |= scope.Needs(view.Author, view.Audience)
		targets[i] = domain.Target{User: view.AuthorID, Blog: view.ID}
		if scope.NeedsGroups() || hasUploadsInGroups(view.Blog) {
			groupIDs = append(groupIDs, view.Groups...)
		}
	}
	relations, err := reader.Relations(ctx, viewer.IDOrZero(), wanted, targets)
	if err != nil {
		return err
	}
	standings, err := store.Standings(ctx, reader, viewer.IDOrZero(), groupIDs)
	if err != nil {
		return err
	}
	for i := range views {
		views[i].Relations, views[i].standings = relations[i], standings.In(views[i].Groups)
	}
	return nil
}

// standingsFor returns the viewer's standings in some groups, or none if the scope does not need them.
func standingsFor(
	ctx context.Context, reader store.GroupReader, viewer *domain.User, scope visibility.Scope, ids []ident.GroupID,
) (domain.Standings, error) {
	if !scope.NeedsGroups() {
		return nil, nil
	}
	return store.Standings(ctx, reader, viewer.IDOrZero(), ids)
}

// viewIfReadable returns the view of a blog within a transaction, or nil if the viewer may not read the blog.
func viewIfReadable(ctx context.Context, tx *store.Tx, viewer *domain.User, blog domain.Authored) (*View, error) {
	views, err := allowedViews(ctx, tx, tx.Now, viewer, visibility.Readable, []domain.Authored{blog})
	if err != nil {
		return nil, err
	}
	return views[0], nil
}
