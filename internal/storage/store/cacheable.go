package store

import (
	"context"

	"golang.org/x/sync/semaphore"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/text/words"
)

// CacheableReads are the reads that requests make all the time. Package memory answers them from
// the node's cache, and Uncached from SQL, with the same results.
//
// Store has none of these methods, so a use case cannot bypass the cache by mistake. Tx has them,
// since a write must decide from current rows.
//
// Where a method takes ids, targets or queries, it returns one result for each, in the same order.
// The results may be shared with other requests, so never modify what they point to.
type CacheableReads interface {
	// Users returns nil for each user who does not exist. Deleted users are returned.
	Users(ctx context.Context, ids []ident.UserID) ([]*domain.User, error)
	// UserHeads is Users for judging. It may set only the id, IsPrivate, Deleted, the end of the suspension and the
	// counts of follows, so never give its results to a client.
	UserHeads(ctx context.Context, ids []ident.UserID) ([]*domain.User, error)
	// UserByHandle returns the user who has a handle in any letter case, or nil.
	UserByHandle(ctx context.Context, handle ident.Handle) (*domain.User, error)
	// ExternalAccount returns what is known of an external id.
	ExternalAccount(ctx context.Context, externalID string) (domain.ExternalAccount, error)
	// Session returns the session with a token's digest and its user, or nil for both.
	Session(ctx context.Context, digest string) (*domain.Session, *domain.User, error)
	// Blogs returns blogs or reposts with their authors.
	Blogs(ctx context.Context, ids []ident.BlogID) ([]domain.Authored, error)
	// BlogHeads returns blogs or reposts without their text, and nil for each that does not exist.
	BlogHeads(ctx context.Context, ids []ident.BlogID) ([]*domain.BlogHead, error)
	// Groups returns nil for each group that does not exist. Deleted groups are returned.
	Groups(ctx context.Context, ids []ident.GroupID) ([]*domain.Group, error)
	// GroupHeads is Groups without the text.
	GroupHeads(ctx context.Context, ids []ident.GroupID) ([]*domain.GroupHead, error)
	// Memberships returns a user's roles.
	Memberships(ctx context.Context, user ident.UserID) (domain.Memberships, error)
	// Roles returns the role of a user, who may be zero, in each group. It may return one for a deleted group.
	Roles(ctx context.Context, user ident.UserID, groups []ident.GroupID) ([]domain.GroupRole, error)
	// TagsOfBlogs returns the hashes of the tags in whose lists each blog is.
	TagsOfBlogs(ctx context.Context, ids []ident.BlogID) ([][]string, error)
	// Words returns the words of each blog's title and content. It reads nothing, but cutting words is slow.
	Words(blogs []*domain.Blog) []words.Text
	// FollowedTags, MutedWords and Lists return all of a user's, the most recent first.
	FollowedTags(ctx context.Context, user ident.UserID) ([]domain.FollowedTag, error)
	MutedWords(ctx context.Context, user ident.UserID) ([]MutedWord, error)
	Lists(ctx context.Context, owner ident.UserID) ([]domain.UserList, error)
	// ListMembers returns all the members of each list that Lists has returned, the most recently added first.
	// Some may be deleted.
	ListMembers(ctx context.Context, lists []domain.UserList) ([][]paging.Candidate, error)
	// Comments returns nil for each comment that does not exist. Deleted ones that are still stored are returned.
	Comments(ctx context.Context, ids []ident.CommentID) ([]*domain.Comment, error)
	// CommentHeads is Comments without the text.
	CommentHeads(ctx context.Context, ids []ident.CommentID) ([]*domain.CommentHead, error)
	// Threads returns up to n candidates for each query, removed comments included.
	Threads(ctx context.Context, queries []ThreadQuery, oldestFirst bool, n int) ([][]paging.Candidate, error)
	// BlogMentions returns whom each blog mentions, without loading its text.
	BlogMentions(ctx context.Context, ids []ident.BlogID) ([]domain.Mentions, error)
	// Unread returns the newest MaxUnread of a user's notifications beyond their general read mark, newest first.
	// It may also return some that no longer exist, but only ones that could not be shown before they were deleted.
	Unread(ctx context.Context, user ident.UserID) ([]UnreadItem, error)
	// MailboxSegment returns up to n of a user's notifications below a sequence number, which must have been issued.
	// It may be out of date, in the way that Segment describes.
	MailboxSegment(ctx context.Context, user ident.UserID, below int64, n int) (Segment, error)
	// Relations returns which of the wanted relations the viewer has to each target.
	Relations(
		ctx context.Context, viewer ident.UserID, wanted domain.Relations, targets []domain.Target,
	) ([]domain.Relations, error)
	// Answers returns the value of a user's like or vote for each blog. It is empty for a plain like, and for none.
	Answers(ctx context.Context, user ident.UserID, relation domain.Relations, blogs []ident.BlogID) ([]string, error)
	// NewestLinks returns the first n candidates of each user's list of Follows, Likes or Hides, newest first.
	NewestLinks(
		ctx context.Context, relation domain.Relations, users []ident.UserID, n int,
	) ([][]paging.Candidate, error)
	// Outboxes returns those that make up a feed: the viewer's own, and their unmuted followees'.
	Outboxes(ctx context.Context, viewer ident.UserID, withReposts bool) ([]domain.Outbox, error)
	// Merge returns the first n distinct entries of a span across outboxes.
	Merge(ctx context.Context, outboxes []domain.Outbox, span domain.Span, n int) ([]domain.Entry, error)
	// AllRepostsOf returns every repost of each blog, in no stated order. It is for blogs that have few.
	AllRepostsOf(ctx context.Context, originals []ident.BlogID) ([][]domain.BlogHead, error)
	// RepostsOf returns the reposts in a span that some users have made of some blogs.
	// They come in no stated order, and one may come twice.
	RepostsOf(
		ctx context.Context, originals []domain.BlogHead, by []ident.UserID, span domain.Span,
	) ([]domain.Entry, error)
	// Newest returns up to n entries for each query, newest first.
	Newest(ctx context.Context, queries []OutboxQuery, n int) ([][]domain.Entry, error)
}

// cacheableQueries has the SQL of the cacheable reads, which Tx and Uncached share.
type cacheableQueries struct{ queries }

// Uncached answers the cacheable reads from SQL.
type Uncached struct {
	cacheableQueries
	merges *semaphore.Weighted
}

var _ CacheableReads = Uncached{}

// Uncached returns the cacheable reads without a cache. It is for the cache itself and for commands,
// which have none. The linter keeps use cases from calling it.
func (s *Store) Uncached() Uncached { return Uncached{cacheableQueries{s.queries}, s.merges} }

// RelatedAmong returns those of the ids to whom a user has one relation, in the same order.
func RelatedAmong(
	ctx context.Context, reads CacheableReads, user ident.UserID, relation domain.Relations, ids []ident.UserID,
) ([]ident.UserID, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	relations, err := reads.Relations(ctx, user, relation, domain.UserTargets(ids))
	if err != nil {
		return nil, err
	}
	var related []ident.UserID
	for i, id := range ids {
		if relations[i].Any(relation) {
			related = append(related, id)
		}
	}
	return related, nil
}
