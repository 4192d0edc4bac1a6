package feed

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/reason"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/outbox"
)

// authors are the users whose own blogs and reposts a feed reads: the followees, or the members of a list.
type authors interface {
	// outboxes returns those of the authors whose blogs the viewer may get. The caller must not modify the slice.
	outboxes(ctx context.Context) ([]domain.Outbox, error)
	// reasons says why each user is one of the authors, or is not.
	reasons(ctx context.Context, users []ident.UserID) ([]reason.Set, error)
	// scope is the rule that their blogs and reposts must pass.
	scope() visibility.Scope
}

// authorSource is one kind of outbox of each of the authors.
type authorSource struct {
	*reader
	withoutInbox
	kind domain.OutboxKind
	// tag is the hash of the tag, for an AuthorTagOutbox.
	tag string
}

func (s authorSource) scope() visibility.Scope { return s.authors.scope() }

func (s authorSource) holdsKindOf(id ident.BlogID) bool {
	return id.IsRepost() == (s.kind == domain.RepostOutbox)
}

func (s authorSource) pull(ctx context.Context, span domain.Span, n int) ([]domain.Entry, error) {
	outboxes, err := s.outboxes(ctx)
	if err != nil {
		return nil, err
	}
	if s.kind == domain.AuthorTagOutbox { // The authors' newest times say little of where their tagged blogs are.
		return s.Cached.Merge(ctx, outboxes, span, n)
	}
	return s.Puller.Pull(ctx, outboxes, span, n)
}

// outboxes returns the source's outboxes, in a new slice.
func (s authorSource) outboxes(ctx context.Context) ([]domain.Outbox, error) {
	all, err := s.authors.outboxes(ctx)
	if err != nil {
		return nil, err
	}
	outboxes := outbox.OfKind(all, s.kind == domain.RepostOutbox)
	if s.filter.ExcludeOwn {
		outboxes = slices.DeleteFunc(outboxes, func(o domain.Outbox) bool { return o.Author() == s.viewer.ID })
	}
	for i := range outboxes {
		outboxes[i].Kind, outboxes[i].Tag = s.kind, s.tag
	}
	if !s.skipsMutedReposts() {
		return outboxes, nil
	}
	muted, err := s.mutedReposts(ctx, lists.Map(outboxes, domain.Outbox.Author))
	if err != nil {
		return nil, err
	}
	return lists.Where(outboxes, lists.Map(muted, func(found reason.Set) bool { return found == 0 })), nil
}

func (s authorSource) reasons(ctx context.Context, blogs []domain.BlogHead) ([]reason.Set, error) {
	if !slices.ContainsFunc(blogs, func(b domain.BlogHead) bool { return s.holdsKindOf(b.ID) }) {
		return make([]reason.Set, len(blogs)), nil
	}
	found, err := s.authors.reasons(ctx, lists.Map(blogs, authorOf))
	if err != nil {
		return nil, err
	}
	obstacles, err := s.obstacles(ctx, blogs)
	if err != nil {
		return nil, err
	}
	for i, b := range blogs {
		isOthersUnlisted := b.IsUnlisted() && b.AuthorID != s.viewer.ID
		found[i] = (found[i] | obstacles[i] | reason.Audience.If(isOthersUnlisted)).If(s.holdsKindOf(b.ID))
	}
	return found, nil
}

// obstacles returns what keeps each blog out of this kind of outbox, or keeps the viewer from reading that.
func (s authorSource) obstacles(ctx context.Context, blogs []domain.BlogHead) ([]reason.Set, error) {
	switch {
	case s.skipsMutedReposts():
		return s.mutedReposts(ctx, lists.Map(blogs, authorOf))
	case s.kind == domain.AuthorTagOutbox:
		hashes, err := s.Cached.TagsOfBlogs(ctx, lists.Map(blogs, idOf))
		lacksTag := func(has []string) reason.Set { return reason.LacksTag.If(!slices.Contains(has, s.tag)) }
		return lists.Map(hashes, lacksTag), err
	default:
		return make([]reason.Set, len(blogs)), nil
	}
}

func (s authorSource) skipsMutedReposts() bool {
	return s.kind == domain.RepostOutbox && s.viewer.RepostMuteCount > 0
}

func (s authorSource) mutedReposts(ctx context.Context, users []ident.UserID) ([]reason.Set, error) {
	relations, err := s.Cached.Relations(ctx, s.viewer.ID, domain.MutesReposts, domain.UserTargets(users))
	return lists.Map(relations, func(r domain.Relations) reason.Set { return reason.MutedReposts.If(r != 0) }), err
}

// unlistedSource is the viewer's own blogs for nobody, if the viewer is one of the authors.
// No inbox holds them, so writing one makes no delivery.
type unlistedSource struct{ authorSource }

func (s unlistedSource) pull(ctx context.Context, span domain.Span, n int) ([]domain.Entry, error) {
	ofViewer, err := s.authors.reasons(ctx, []ident.UserID{s.viewer.ID})
	if err != nil || !ofViewer[0].Brings() {
		return nil, err
	}
	own := domain.Outbox{OutboxID: domain.UnlistedOutbox.Of(s.viewer.ID), Newest: s.viewer.NewestBlogAt}
	return s.Cached.Merge(ctx, []domain.Outbox{own}, span, n)
}

func authorOf(b domain.BlogHead) ident.UserID { return b.AuthorID }
func idOf(b domain.BlogHead) ident.BlogID     { return b.ID }
