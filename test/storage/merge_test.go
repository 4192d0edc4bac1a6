package storage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/store"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// Most of the blogs share three milliseconds, so the ends of a span often lie among
// more blogs than one scan reads.
func TestMergeEqualsSortingEverything(t *testing.T) {
	t.Parallel()
	const authors, blogs = 12, 3000
	w, random := harness.NewWorld(t, testdb.SQLOnly), rand.New(rand.NewPCG(1, 2))
	var (
		all      []domain.Entry
		rows     []string
		outboxes = make([]domain.Outbox, authors)
	)
	for id := range ident.BlogID(blogs) {
		entry := domain.Entry{At: clock.Millis(random.IntN(400)), Blog: id + 1}
		if random.IntN(4) > 0 {
			entry.At = clock.Millis(100 + 100*random.IntN(3))
		}
		author := random.IntN(1 + random.IntN(authors)) // The first authors write the most.
		outboxes[author] = domain.Outbox{
			OutboxID: domain.BlogOutbox.Of(ident.UserID(author + 1)),
			Newest:   max(outboxes[author].Newest, entry.At),
		}
		all, rows = append(all, entry), append(rows, fmt.Sprintf("(%d, %d, '', %d, 0)", entry.Blog, author+1, entry.At))
	}
	w.SQL("INSERT INTO blogs (id, author_id, content, created_at, day) VALUES " + strings.Join(rows, ","))

	ends := slices.Concat(all, slices.Repeat([]domain.Entry{domain.AboveAll, domain.BelowAll}, blogs/10))
	for range 200 {
		in := domain.Span{
			Ceiling:   ends[random.IntN(len(ends))],
			Floor:     ends[random.IntN(len(ends))],
			Ascending: random.IntN(2) == 0,
		}
		n := []int{1, 2, 21, 200, 1000}[random.IntN(5)]
		want := in.First(slices.DeleteFunc(slices.Clone(all), func(e domain.Entry) bool { return !in.Contains(e) }), n)
		for _, from := range []store.CacheableReads{w.Store.Uncached(), w.Memory} {
			got, err := from.Merge(t.Context(), outboxes, in, n)
			require.NoError(t, err)
			require.Equal(t, want, append([]domain.Entry{}, got...), "the first %d of %+v from %T", n, in, from)
		}
	}
}
