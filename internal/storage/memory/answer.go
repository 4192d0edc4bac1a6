package memory

import (
	"context"
	"strconv"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
)

func answerKey(user ident.UserID, relation domain.Relations, blog ident.BlogID) key {
	k := textKey(answerKind, int64(user), strconv.FormatInt(int64(blog), 10))
	k.variant = uint32(relation)
	return k
}

// Answers implements store.CacheableReads.
func (c *Cache) Answers(
	ctx context.Context, user ident.UserID, relation domain.Relations, blogs []ident.BlogID,
) ([]string, error) {
	keyOf := func(blog ident.BlogID) key { return answerKey(user, relation, blog) }
	sizeOf := func(value string) int { return 2*stringHeader + len(value) }
	return findOrLoad(c, blogs, keyOf, sizeOf, func(missing []ident.BlogID) ([]string, error) {
		return c.store.Answers(ctx, user, relation, missing)
	})
}
