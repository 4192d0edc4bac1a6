package inbox

import (
	"context"
	"slices"
	"sync"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/outbox"
	"fanline/internal/storage/store"
)

// backlog is the node's set of pending authors. While it is complete, it holds at least every author
// who has a blog that has not reached all inboxes. A catch-up adds authors, and a scan takes them out again.
type backlog struct {
	mu      sync.RWMutex
	pending authorSet
	// incomplete is set when a catch-up has left deliveries unread. A scan that begins after that clears it.
	incomplete bool
	scan       *scan // the one under way, or nil
}

// scan is one pass over the deliveries in SQL, a page at a time.
type scan struct {
	after int64 // the id after which its next page starts
	// found has the authors in its pages, and those whom catch-ups have added since it began. backlog.mu guards it.
	found authorSet
}

type authorSet map[ident.UserID]struct{}

func (s authorSet) add(authors []ident.UserID) {
	for _, author := range authors {
		s[author] = struct{}{}
	}
}

func (b *backlog) add(authors []ident.UserID) {
	if len(authors) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pending == nil {
		b.pending = authorSet{}
	}
	b.pending.add(authors)
	if b.scan != nil {
		b.scan.found.add(authors)
	}
}

// markIncomplete also abandons the scan, which may have gone past the deliveries that are unknown.
func (b *backlog) markIncomplete() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.incomplete, b.scan = true, nil
}

func (b *backlog) isComplete() bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return !b.incomplete
}

// authors returns all pending authors. If there are more than limit, it returns none and reports false.
func (b *backlog) authors(limit int) ([]ident.UserID, bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if len(b.pending) > limit {
		return nil, false
	}
	var authors []ident.UserID
	for author := range b.pending {
		authors = append(authors, author)
	}
	return authors, true
}

func (b *backlog) has(author ident.UserID) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	_, found := b.pending[author]
	return found
}

// currentScan returns the scan that is under way, or begins one. It returns nil if a scan could change nothing.
func (b *backlog) currentScan() *scan {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.scan == nil && (b.incomplete || len(b.pending) > 0) {
		b.scan = &scan{found: authorSet{}}
	}
	return b.scan
}

// finishScan keeps only the authors whom a scan has found, unless the scan was abandoned.
func (b *backlog) finishScan(s *scan) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.scan == s {
		b.pending, b.incomplete, b.scan = s.found, false, nil
	}
}

// noteDeliveries adds the authors of the deliveries that the records name.
func (i *Inboxes) noteDeliveries(records []changelog.Record) {
	var authors []ident.UserID
	for _, record := range records {
		for _, change := range record.Changes {
			if change.Kind == store.Deliveries {
				authors = append(authors, change.Owner)
			}
		}
	}
	i.backlog.add(authors)
}

// loadBacklog adds the authors of the deliveries in SQL. Every operation
// waits for it, so it reads only the first page, and leaves the rest to TrimBacklog.
func (i *Inboxes) loadBacklog(ctx context.Context) error {
	page, err := i.Store.FirstBacklogPage(ctx)
	if err != nil {
		return err
	}
	i.backlog.add(page.Authors)
	if page.Next != 0 {
		i.backlog.markIncomplete()
	}
	return nil
}

// TrimBacklog scans one page of the deliveries. After the last page, it forgets
// the authors whose deliveries have ended. It only makes reads faster.
func (i *Inboxes) TrimBacklog(ctx context.Context) error {
	i.trimming.Lock()
	defer i.trimming.Unlock()
	s := i.backlog.currentScan()
	if s == nil {
		return nil
	}
	page, err := i.Store.BacklogPageAfter(ctx, s.after)
	if err != nil {
		return err
	}
	i.backlog.add(page.Authors)
	if page.Next != 0 {
		s.after = page.Next
		return nil
	}
	// A delivery may have ended by being dropped. The node must know the new epoch before it forgets the author.
	if err := i.Monitor.Tail.CatchUp(ctx); err != nil {
		return err
	}
	i.backlog.finishScan(s)
	return nil
}

// PendingAuthors returns the authors in the backlog. If there are more than limit, it returns none and reports false.
func (i *Inboxes) PendingAuthors(limit int) ([]ident.UserID, bool) { return i.backlog.authors(limit) }

// IsPending reports whether an author is in the backlog.
func (i *Inboxes) IsPending(author ident.UserID) bool { return i.backlog.has(author) }

// pendingOutboxes returns those outboxes of the viewer's feed whose authors are pending.
// It goes through the pending authors or through the followees, whichever are fewer.
func (i *Inboxes) pendingOutboxes(
	ctx context.Context, viewer *domain.User, list *outbox.List,
) ([]domain.Outbox, error) {
	authors, few := i.PendingAuthors(viewer.FollowingCount + 1)
	if few {
		return i.outboxesAmong(ctx, viewer.ID, authors, list.WithReposts)
	}
	outboxes, err := list.Get(ctx)
	if err != nil {
		return nil, err
	}
	delivered := func(o domain.Outbox) bool { return !i.IsPending(o.Author()) }
	return slices.DeleteFunc(slices.Clone(outboxes), delivered), nil
}

// outboxesAmong returns the outboxes of those authors whose blogs are in a reader's feed.
func (i *Inboxes) outboxesAmong(
	ctx context.Context, reader ident.UserID, authors []ident.UserID, withReposts bool,
) ([]domain.Outbox, error) {
	if len(authors) == 0 {
		return nil, nil
	}
	relations, err := i.Cached.Relations(ctx, reader, domain.Follows|domain.Mutes, domain.UserTargets(authors))
	if err != nil {
		return nil, err
	}
	var inFeed []ident.UserID
	for n, author := range authors {
		followedAndNotMuted := relations[n] == domain.Follows
		if followedAndNotMuted || author == reader {
			inFeed = append(inFeed, author)
		}
	}
	users, err := i.Cached.Users(ctx, inFeed)
	if err != nil {
		return nil, err
	}
	var outboxes []domain.Outbox
	for _, u := range users {
		if visibility.Visible(u) {
			outboxes = domain.AppendOutboxes(outboxes, u, withReposts)
		}
	}
	return outboxes, nil
}
