package memory_test

import (
	"context"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/database"
	"fanline/internal/storage/memory"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
	"fanline/test/harness/testdb"
)

const sessionDigest = "digest"

// node is a cache on a private database. Ada has written a blog and has a session, and Bob has commented on the blog.
// The cache hears of writes only through catchUp, as it does of another node's.
type node struct {
	t       *testing.T
	db      *database.DB
	store   *store.Store
	tail    *changelog.Tail
	cache   *memory.Cache
	metrics *metrics.Metrics

	ada, bob ident.UserID
	blog     ident.BlogID
	comment  ident.CommentID
	session  int64
}

func newNode(t *testing.T) *node {
	n := &node{t: t, metrics: metrics.New()}
	db, err := database.Open(t.Context(), testdb.SQLOnly.Database(t), 4, n.metrics)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	n.db = db
	n.store = store.New(db, clock.System)
	n.cache = memory.New(n.store, 1<<20, time.Hour, n.metrics)
	n.tail = changelog.NewTail(changelog.NewReader(db, n.store), n.metrics)
	n.tail.Listen(n.cache.Listener())
	n.seed()
	n.catchUp()
	return n
}

func (n *node) seed() {
	n.write(func(ctx context.Context, tx *store.Tx) error {
		users, err := tx.CreateUsers(ctx,
			store.NewUser{Profile: domain.Profile{Handle: "ada", DisplayName: "Ada"}, ExternalID: new("ada's id")},
			store.NewUser{Profile: domain.Profile{Handle: "bob"}})
		require.NoError(n.t, err)
		n.ada, n.bob = users[0].ID, users[1].ID
		n.session, err = tx.StartSession(ctx, n.ada, sessionDigest)
		return err
	})
	n.write(func(ctx context.Context, tx *store.Tx) error {
		blogs, err := tx.CreateBlogs(ctx, store.NewBlog{AuthorID: n.ada, CreatedAt: tx.Now})
		require.NoError(n.t, err)
		n.blog = blogs[0].ID
		return nil
	})
	n.write(func(ctx context.Context, tx *store.Tx) error {
		comment := store.NewComment{Blog: tx.Blog(n.blog), AuthorID: n.bob, CreatedAt: tx.Now}
		comments, err := tx.CreateComments(ctx, comment)
		require.NoError(n.t, err)
		n.comment = comments[0].ID
		return nil
	})
}

func (n *node) catchUp() { require.NoError(n.t, n.tail.CatchUp(n.t.Context())) }

// write runs fn in a transaction that has locked both users, the blog and the comment, as far as they exist.
func (n *node) write(fn func(context.Context, *store.Tx) error) {
	ctx := n.t.Context()
	err := n.store.Write(ctx, store.Locks{Viewer: n.bob, User: n.ada, Blog: n.blog}, func(tx *store.Tx) error {
		if err := tx.LockComments(ctx, n.comment); err != nil {
			return err
		}
		return fn(ctx, tx)
	})
	require.NoError(n.t, err)
}

func (n *node) renameAda(ctx context.Context, tx *store.Tx) error {
	return tx.SetProfile(ctx, tx.User(n.ada), domain.Profile{Handle: "countess", DisplayName: "Countess"})
}

// cachedName returns Ada's display name, read through the cache.
func (n *node) cachedName() string {
	users, err := n.cache.Users(n.t.Context(), []ident.UserID{n.ada})
	require.NoError(n.t, err)
	return users[0].DisplayName
}

func (n *node) statements() float64 { return testutil.ToFloat64(n.metrics.SQLStatements) }

func TestEntriesThatWereLoadedTogetherExpireApart(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	ids := make([]ident.UserID, 200)
	for i := range ids {
		ids[i] = ident.UserID(1000 + i)
	}
	missesAfter := func(age time.Duration) int {
		n.cache.DropAll()
		_, err := n.cache.Users(t.Context(), ids)
		require.NoError(t, err)
		n.cache.Age(age)
		before := testutil.ToFloat64(n.metrics.MemoryMisses)
		_, err = n.cache.Users(t.Context(), ids)
		require.NoError(t, err)
		return int(testutil.ToFloat64(n.metrics.MemoryMisses) - before)
	}
	assert.Zero(t, missesAfter(45*time.Minute))
	assert.InDelta(t, len(ids)/2, missesAfter(54*time.Minute), float64(len(ids)/2-1), "some, but not all")
	assert.Equal(t, len(ids), missesAfter(time.Hour))
}

func TestEachKindOfChangeDropsItsEntry(t *testing.T) {
	t.Parallel()
	n := newNode(t)
	ctx := t.Context()

	type read func(store.CacheableReads) (any, error)
	thread := func(parent ident.CommentID, oldestFirst bool) read {
		query := store.ThreadQuery{Thread: domain.Thread{BlogID: n.blog, ParentID: parent}, BlogAuthor: n.ada}
		return func(r store.CacheableReads) (any, error) {
			return r.Threads(ctx, []store.ThreadQuery{query}, oldestFirst, 10)
		}
	}
	outbox := func(kind domain.OutboxKind) read {
		query := store.OutboxQuery{OutboxID: kind.Of(n.bob), Below: domain.AboveAll}
		return func(r store.CacheableReads) (any, error) { return r.Newest(ctx, []store.OutboxQuery{query}, 10) }
	}
	relation := func(from ident.UserID, wanted domain.Relations, to domain.Target) read {
		return func(r store.CacheableReads) (any, error) { return r.Relations(ctx, from, wanted, []domain.Target{to}) }
	}
	addComment := func(ctx context.Context, tx *store.Tx, replyTo *domain.Comment) error {
		comment := store.NewComment{Blog: tx.Blog(n.blog), ReplyTo: replyTo, AuthorID: n.bob, CreatedAt: tx.Now}
		_, err := tx.CreateComments(ctx, comment)
		return err
	}

	// The cases share the database, and run in this order.
	cases := []struct {
		name   string
		reads  []read
		change func(context.Context, *store.Tx) error
	}{
		{
			name: "a user",
			reads: []read{
				func(r store.CacheableReads) (any, error) { return r.Users(ctx, []ident.UserID{n.ada}) },
				func(r store.CacheableReads) (any, error) { return r.UserByHandle(ctx, "ada") },
				func(r store.CacheableReads) (any, error) { return r.ExternalAccount(ctx, "ada's id") },
			},
			change: n.renameAda,
		},
		{
			name:  "a blog",
			reads: []read{func(r store.CacheableReads) (any, error) { return r.Blogs(ctx, []ident.BlogID{n.blog}) }},
			change: func(ctx context.Context, tx *store.Tx) error {
				return tx.EditBlog(ctx, tx.Blog(n.blog), domain.Draft{Content: "edited"}, domain.Mentions{})
			},
		},
		{
			name:  "an outbox",
			reads: []read{outbox(domain.BlogOutbox)},
			change: func(ctx context.Context, tx *store.Tx) error {
				_, err := tx.CreateBlogs(ctx, store.NewBlog{AuthorID: n.bob, CreatedAt: tx.Now})
				return err
			},
		},
		{
			name:  "an outbox of reposts",
			reads: []read{outbox(domain.RepostOutbox), relation(n.bob, domain.Reposts, domain.Target{Blog: n.blog})},
			change: func(ctx context.Context, tx *store.Tx) error {
				_, err := tx.AddRepost(ctx, n.bob, n.blog)
				return err
			},
		},
		{
			name: "a comment",
			reads: []read{
				func(r store.CacheableReads) (any, error) { return r.Comments(ctx, []ident.CommentID{n.comment}) },
				func(r store.CacheableReads) (any, error) { return r.CommentHeads(ctx, []ident.CommentID{n.comment}) },
			},
			change: func(ctx context.Context, tx *store.Tx) error {
				return tx.EditComment(ctx, tx.Comment(n.comment), "edited", domain.Mentions{})
			},
		},
		{
			name:   "both ends of a blog's comments",
			reads:  []read{thread(0, true), thread(0, false)},
			change: func(ctx context.Context, tx *store.Tx) error { return addComment(ctx, tx, nil) },
		},
		{
			name:   "both ends of a comment's replies",
			reads:  []read{thread(n.comment, true), thread(n.comment, false)},
			change: func(ctx context.Context, tx *store.Tx) error { return addComment(ctx, tx, tx.Comment(n.comment)) },
		},
		{
			name: "both sides of a relation",
			reads: []read{
				relation(n.bob, domain.Follows, domain.Target{User: n.ada}),
				relation(n.ada, domain.FollowedBy, domain.Target{User: n.bob}),
			},
			change: func(ctx context.Context, tx *store.Tx) error {
				return tx.SetRelation(ctx, domain.Follows, n.bob, int64(n.ada), true)
			},
		},
		{
			name: "a session",
			reads: []read{func(r store.CacheableReads) (any, error) {
				session, _, err := r.Session(ctx, sessionDigest)
				return session, err
			}},
			change: func(ctx context.Context, tx *store.Tx) error { return tx.EndSession(ctx, n.ada, n.session) },
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			readAll := func(source store.CacheableReads) []any {
				var results []any
				for _, read := range c.reads {
					result, err := read(source)
					require.NoError(t, err)
					results = append(results, result)
				}
				return results
			}
			before := readAll(n.cache)
			n.write(c.change)
			statements := n.statements()
			require.Equal(t, before, readAll(n.cache))
			require.Equal(t, statements, n.statements(), "the reads were not cached")

			n.catchUp()
			after := readAll(n.cache)
			assert.Equal(t, readAll(n.store.Uncached()), after)
			for i := range after {
				assert.NotEqual(t, before[i], after[i], "the change does not affect read %d", i)
			}
		})
	}
}

func TestWhatEmptiesTheCache(t *testing.T) {
	t.Parallel()
	for name, empty := range map[string]func(*memory.Cache){
		"a change of everything": func(c *memory.Cache) { c.Drop([]store.Change{{Kind: store.Everything}}) },
		"a gap":                  func(c *memory.Cache) { c.Listener().Gap(false) },
	} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t)
			require.Equal(t, "Ada", n.cachedName())
			n.write(n.renameAda)
			empty(n.cache)
			assert.Equal(t, "Countess", n.cachedName())
		})
	}
}

func TestRowThatChangesDuringALoadIsNotKept(t *testing.T) {
	t.Parallel()
	for name, drop := range map[string]func(*node){
		"its entry is dropped": (*node).catchUp,
		"the cache is emptied": func(n *node) { n.cache.DropAll() },
	} {
		t.Run(name, func(t *testing.T) {
			n := newNode(t)
			n.cache.BeforeKeeping = func() {
				n.write(n.renameAda)
				drop(n)
			}
			require.Equal(t, "Ada", n.cachedName(), "the load read the row before it changed")
			n.cache.BeforeKeeping = nil
			assert.Equal(t, "Countess", n.cachedName())
		})
	}
}
