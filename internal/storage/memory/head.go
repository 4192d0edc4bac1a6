package memory

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
)

// A head is a row without its text. It is cached under the key of its row, so that judging takes one look-up
// whichever of the two is there. To a read of the whole row it is a miss, and the row then replaces it.

// cachedHead tells a head from a row that has the same Go type. It holds nil for a row that does not exist.
type cachedHead[Head any] struct{ head *Head }

const blogHeadBytes = 112

// BlogHeads implements store.CacheableReads.
func (c *Cache) BlogHeads(ctx context.Context, ids []ident.BlogID) ([]*domain.BlogHead, error) {
	headOf := func(b *domain.Blog) *domain.BlogHead { return &b.BlogHead }
	sizeOf := func(b *domain.BlogHead) int {
		if b == nil {
			return 0
		}
		return blogHeadBytes + idBytes*cap(b.Groups)
	}
	return findHeads(c, ids, blogKey, headOf, sizeOf, func(missing []ident.BlogID) ([]*domain.BlogHead, error) {
		return c.store.BlogHeads(ctx, missing)
	})
}

// UserHeads implements store.CacheableReads.
func (c *Cache) UserHeads(ctx context.Context, ids []ident.UserID) ([]*domain.User, error) {
	headOf := func(u *domain.User) *domain.User { return u }
	return findHeads(c, ids, userKey, headOf, userSize, func(missing []ident.UserID) ([]*domain.User, error) {
		return c.store.UserHeads(ctx, missing)
	})
}

// findHeads is findOrLoad for heads, which it also takes from cached rows.
func findHeads[ID, Row, Head any](
	c *Cache, ids []ID, keyOf func(ID) key, headOf func(*Row) *Head, sizeOf func(*Head) int,
	query func(missing []ID) ([]*Head, error),
) ([]*Head, error) {
	cached := codec[*Head]{
		decode: func(value any) (*Head, bool) {
			if row, isRow := value.(*Row); isRow {
				if row == nil {
					return nil, true
				}
				return headOf(row), true
			}
			stored, isHead := value.(cachedHead[Head])
			return stored.head, isHead
		},
		encode: func(head *Head) (any, int) { return cachedHead[Head]{head}, sizeOf(head) },
	}
	return findOrLoadAs(c, ids, keyOf, cached, query)
}
