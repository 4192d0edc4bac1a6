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
	"fanline/internal/storage/redis/inbox"
)

// followees are the usual authors of a feed: the viewer, and those whom they follow.
// Their blogs and their reposts share the list of outboxes and one reading of the inboxes.
type followees struct {
	*Service
	viewer      *domain.User
	mutualsOnly bool
	list        outbox.List
	windows     *inbox.Windows // nil until a source needs its window
}

func (*followees) scope() visibility.Scope { return visibility.InFeed }

func (f *followees) reasons(ctx context.Context, users []ident.UserID) ([]reason.Set, error) {
	wanted := domain.Follows
	if f.mutualsOnly {
		wanted |= domain.FollowedBy
	}
	relations, err := f.Cached.Relations(ctx, f.viewer.ID, wanted, domain.UserTargets(users))
	if err != nil {
		return nil, err
	}
	found := make([]reason.Set, len(users))
	for i, user := range users {
		if user == f.viewer.ID {
			found[i] = reason.OwnBlog
		} else if relations[i].Any(domain.Follows) {
			found[i] = reason.FollowsAuthor | reason.NotMutual.If(relations[i] != wanted)
		}
	}
	return found, nil
}

func (f *followees) outboxes(ctx context.Context) ([]domain.Outbox, error) {
	outboxes, err := f.list.Get(ctx)
	if err != nil {
		return nil, err
	}
	now := f.Now()
	isSuspended := func(o domain.Outbox) bool { return now < o.SuspendedUntil }
	if slices.ContainsFunc(outboxes, isSuspended) {
		outboxes = slices.DeleteFunc(slices.Clone(outboxes), isSuspended)
	}
	if !f.mutualsOnly {
		return outboxes, nil
	}
	found, err := f.reasons(ctx, lists.Map(outboxes, domain.Outbox.Author))
	if err != nil {
		return nil, err
	}
	return lists.Where(outboxes, lists.Map(found, reason.Set.Brings)), nil
}

// inboxSource is the followees' blogs or their reposts, whose newest entries come from an inbox.
type inboxSource struct {
	authorSource
	followees *followees
}

func (s inboxSource) ownWindow() *domain.Window {
	return s.followees.windows.Of(s.kind == domain.RepostOutbox)
}

func (s inboxSource) window(ctx context.Context) (domain.Window, error) {
	if s.followees.windows == nil {
		if err := s.followees.loadWindows(ctx); err != nil {
			return domain.Window{}, err
		}
	}
	return *s.ownWindow(), nil
}

func (f *followees) loadWindows(ctx context.Context) error {
	windows, err := f.Inboxes.Windows(ctx, f.viewer, &f.list)
	if err != nil {
		return err
	}
	if f.mutualsOnly { // The inboxes are for all followees.
		for _, window := range []*domain.Window{&windows.Blogs, &windows.Reposts} {
			if window.Entries, err = f.byMutuals(ctx, window.Entries); err != nil {
				return err
			}
		}
	}
	f.windows = &windows
	return nil
}

func (f *followees) byMutuals(ctx context.Context, entries []domain.Entry) ([]domain.Entry, error) {
	heads, err := f.headsOf(ctx, entries)
	if err != nil {
		return nil, err
	}
	found, err := f.reasons(ctx, lists.Map(heads, authorOf))
	if err != nil {
		return nil, err
	}
	return lists.Map(lists.Where(heads, lists.Map(found, reason.Set.Brings)), domain.BlogHead.Entry), nil
}

// headsOf returns the heads of those entries of an inbox that still exist.
func (s *Service) headsOf(ctx context.Context, entries []domain.Entry) ([]domain.BlogHead, error) {
	heads, err := s.Cached.BlogHeads(ctx, domain.BlogIDs(entries))
	if err != nil {
		return nil, err
	}
	var existing []domain.BlogHead
	for i, head := range heads {
		if head != nil && head.Entry() == entries[i] {
			existing = append(existing, *head)
		}
	}
	return existing, nil
}

func (s inboxSource) reportLeftOut(ctx context.Context, entries []domain.Entry) error {
	if s.followees.windows == nil || s.followees.mutualsOnly { // A narrowed window says little about its inbox.
		return nil
	}
	window := *s.ownWindow()
	inWindow := slices.DeleteFunc(slices.Clone(entries), func(e domain.Entry) bool {
		return !s.holdsKindOf(e.Blog) || !window.Covers(e)
	})
	return s.Inboxes.ReportLeftOut(ctx, s.viewer.ID, window, inWindow)
}
