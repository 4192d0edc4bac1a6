package memory

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/store"
)

func commentKey(id ident.CommentID) key { return key{kind: commentKind, id: int64(id)} }

func commentSize(comment *domain.Comment) int {
	if comment == nil {
		return 0
	}
	const structBytes = 176
	return structBytes + len(comment.Content) + len(comment.ExternalID) + comment.Mentions.Size()
}

// Comments implements store.CacheableReads.
func (c *Cache) Comments(ctx context.Context, ids []ident.CommentID) ([]*domain.Comment, error) {
	return findOrLoad(c, ids, commentKey, commentSize, func(missing []ident.CommentID) ([]*domain.Comment, error) {
		return c.store.Comments(ctx, missing)
	})
}

func commentHeadKey(id ident.CommentID) key { return key{kind: commentHeadKind, id: int64(id)} }

func commentHeadSize(head *domain.CommentHead) int {
	if head == nil {
		return 0
	}
	const structBytes = 128
	return structBytes + head.Mentions.Size()
}

// CommentHeads implements store.CacheableReads.
func (c *Cache) CommentHeads(ctx context.Context, ids []ident.CommentID) ([]*domain.CommentHead, error) {
	query := func(missing []ident.CommentID) ([]*domain.CommentHead, error) {
		return c.store.CommentHeads(ctx, missing)
	}
	return findOrLoad(c, ids, commentHeadKey, commentHeadSize, query)
}

// threadEndLength is how many candidates are cached from each end of a thread.
const threadEndLength = 32

// threadEndKey names one end of a thread, which is oldestCommentsKind or newestCommentsKind.
// The thread is given as the change log names it, by a kind of change and an id.
func threadEndKey(end kind, changeKind store.Kind, id int64) key {
	return textKey(end, id, string(changeKind))
}

func candidatesSize(candidates []paging.Candidate) int {
	const candidateBytes = 24
	return sliceHeader + candidateBytes*cap(candidates)
}

// Threads implements store.CacheableReads. The cache answers first pages, from either end, and SQL the others.
func (c *Cache) Threads(
	ctx context.Context, queries []store.ThreadQuery, oldestFirst bool, n int,
) ([][]paging.Candidate, error) {
	hasCursor := func(q store.ThreadQuery) bool { return q.After != nil }
	if n > threadEndLength || slices.ContainsFunc(queries, hasCursor) {
		return c.store.Threads(ctx, queries, oldestFirst, n)
	}
	end := newestCommentsKind
	if oldestFirst {
		end = oldestCommentsKind
	}
	keyOf := func(q store.ThreadQuery) key {
		changeKind, id := store.ThreadKey(q.Thread)
		return threadEndKey(end, changeKind, id)
	}
	query := func(missing []store.ThreadQuery) ([][]paging.Candidate, error) {
		return c.store.Threads(ctx, missing, oldestFirst, threadEndLength)
	}
	pages, err := findOrLoad(c, queries, keyOf, candidatesSize, query)
	if err != nil {
		return nil, err
	}
	for i, page := range pages {
		// Clipping keeps a caller's append from writing into the cache entry.
		pages[i] = slices.Clip(lists.FirstN(page, n))
	}
	return pages, nil
}
