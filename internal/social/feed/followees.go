package feed

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/outbox"
	"fanline/internal/storage/redis/inbox"
)

// followees are the authors of a feed: the viewer, and those whom they follow and do not mute. They give two
// sources, their blogs and their reposts, which share the list of outboxes and one reading of the inboxes.
type followees struct {
	*Service
	viewer      *domain.User
	mutualsOnly bool
	outboxes    outbox.List
	windows     *inbox.Windows // nil until a source needs its window
}

// followeeSource is either the followees' reposts or their blogs.
type followeeSource struct {
	*followees
	reposts bool
}

func (s followeeSource) window(ctx context.Context) (domain.Window, error) {
	if s.windows == nil {
		if err := s.loadWindows(ctx); err != nil {
			return domain.Window{}, err
		}
	}
	return *s.windows.Of(s.reposts), nil
}

func (f *followees) loadWindows(ctx context.Context) error {
	windows, err := f.Inboxes.Windows(ctx, f.viewer, &f.outboxes)
	if err != nil {
		return err
	}
	if f.mutualsOnly { // The inboxes are for all followees.
		for _, window := range []*domain.Window{&windows.Blogs, &windows.Reposts} {
			if window.Entries, err = f.writtenByThem(ctx, window.Entries); err != nil {
				return err
			}
		}
	}
	f.windows = &windows
	return nil
}

// writtenByThem returns those of the entries that exist, and whose authors are among the followees.
func (f *followees) writtenByThem(ctx context.Context, entries []domain.Entry) ([]domain.Entry, error) {
	heads, err := f.Cached.BlogHeads(ctx, domain.BlogIDs(entries))
	if err != nil {
		return nil, err
	}
	var existing []domain.BlogHead
	for i, head := range heads {
		if head != nil && head.Entry() == entries[i] {
			existing = append(existing, *head)
		}
	}
	included, err := f.include(ctx, lists.Map(existing, authorOf))
	if err != nil {
		return nil, err
	}
	return lists.Map(lists.Where(existing, included), domain.BlogHead.Entry), nil
}

func authorOf(b domain.BlogHead) ident.UserID { return b.AuthorID }

// include reports for each user whether they are among the followees, and neither deleted nor suspended.
func (f *followees) include(ctx context.Context, ids []ident.UserID) ([]bool, error) {
	required := domain.Follows
	if f.mutualsOnly {
		required |= domain.FollowedBy
	}
	relations, err := f.Cached.Relations(ctx, f.viewer.ID, required|domain.Mutes, domain.UserTargets(ids))
	if err != nil {
		return nil, err
	}
	var indexes []int
	for i, id := range ids {
		if id == f.viewer.ID || relations[i] == required {
			indexes = append(indexes, i)
		}
	}
	users, err := f.Cached.UserHeads(ctx, lists.Map(indexes, func(i int) ident.UserID { return ids[i] }))
	if err != nil {
		return nil, err
	}
	included, now := make([]bool, len(ids)), f.Now()
	for n, i := range indexes {
		included[i] = visibility.Visible(users[n]) && !users[n].IsSuspended(now)
	}
	return included, nil
}

func (s followeeSource) holdsKindOf(id ident.BlogID) bool { return id.IsRepost() == s.reposts }

func (s followeeSource) brings(ctx context.Context, blogs []domain.BlogHead) ([]bool, error) {
	if !slices.ContainsFunc(blogs, func(b domain.BlogHead) bool { return s.holdsKindOf(b.ID) }) {
		return make([]bool, len(blogs)), nil
	}
	brought, err := s.include(ctx, lists.Map(blogs, authorOf))
	if err != nil {
		return nil, err
	}
	for i, b := range blogs {
		brought[i] = brought[i] && s.holdsKindOf(b.ID) && !b.IsUnlisted()
	}
	return brought, nil
}

func (s followeeSource) pull(ctx context.Context, span domain.Span, n int) ([]domain.Entry, error) {
	outboxes, err := s.shownOutboxes(ctx)
	if err != nil {
		return nil, err
	}
	return s.Puller.Pull(ctx, outboxes, span, n)
}

// shownOutboxes returns the source's outboxes in a new slice, without those of suspended authors.
func (s followeeSource) shownOutboxes(ctx context.Context) ([]domain.Outbox, error) {
	all, err := s.outboxes.Get(ctx)
	if err != nil {
		return nil, err
	}
	now := s.Now()
	suspended := func(o domain.Outbox) bool { return now < o.SuspendedUntil }
	shown := slices.DeleteFunc(outbox.OfKind(all, s.reposts), suspended)
	if !s.mutualsOnly {
		return shown, nil
	}
	authors := lists.Map(shown, func(o domain.Outbox) domain.Target { return domain.Target{User: o.Author()} })
	relations, err := s.Cached.Relations(ctx, s.viewer.ID, domain.FollowedBy, authors)
	if err != nil {
		return nil, err
	}
	isMutual := make([]bool, len(shown))
	for i, o := range shown {
		isMutual[i] = o.Author() == s.viewer.ID || relations[i].Any(domain.FollowedBy)
	}
	return lists.Where(shown, isMutual), nil
}

func (s followeeSource) reportLeftOut(ctx context.Context, entries []domain.Entry) error {
	if s.windows == nil || s.mutualsOnly { // A narrowed window says little about its inbox.
		return nil
	}
	window := *s.windows.Of(s.reposts)
	inWindow := slices.DeleteFunc(slices.Clone(entries), func(e domain.Entry) bool {
		return !s.holdsKindOf(e.Blog) || !window.Covers(e)
	})
	return s.Inboxes.ReportLeftOut(ctx, s.viewer.ID, window, inWindow)
}
