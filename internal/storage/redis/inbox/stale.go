package inbox

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/redis"
)

// toleratedStale is how many stale entries any inbox may hold without being rebuilt. It is about a page.
const toleratedStale = 21

// ReportLeftOut tells the inboxes which entries of one of a reader's windows a read has left out.
// An inbox that is mostly stale is dropped, since every read would go through it and then have to pull.
func (i *Inboxes) ReportLeftOut(ctx context.Context, reader ident.UserID, w domain.Window, left []domain.Entry) error {
	tolerated := max(len(w.Entries)/2, toleratedStale)
	if len(left) <= tolerated {
		return nil
	}
	stale, err := i.countStale(ctx, reader, left)
	if err != nil {
		return err
	}
	if stale > tolerated {
		inbox := redis.Inbox{User: reader, Reposts: left[0].Blog.IsRepost()}
		_ = i.Monitor.Redis.DropInbox(ctx, inbox) // At worst the next read is as slow as this one.
	}
	return nil
}

// countStale counts the entries that a rebuild would leave out. It would keep others that the reader
// does not get, such as a suspended author's blogs and the reposts of a blog that is hidden or repeated.
func (i *Inboxes) countStale(ctx context.Context, reader ident.UserID, entries []domain.Entry) (int, error) {
	heads, err := i.Cached.BlogHeads(ctx, domain.BlogIDs(entries))
	if err != nil {
		return 0, err
	}
	var authors []ident.UserID // one for each entry that is still in its outbox
	for n, head := range heads {
		if head != nil && !head.TakenDown && !head.IsUnlisted() && head.Entry() == entries[n] {
			authors = append(authors, head.AuthorID)
		}
	}
	outboxes, err := i.outboxesAmong(ctx, reader, lists.SortedDistinct(authors), false)
	if err != nil {
		return 0, err
	}
	inFeed := lists.Tally(lists.Map(outboxes, func(o domain.Outbox) ident.UserID { return o.Author() }))
	kept := slices.DeleteFunc(authors, func(author ident.UserID) bool { return inFeed[author] == 0 })
	return len(entries) - len(kept), nil
}
