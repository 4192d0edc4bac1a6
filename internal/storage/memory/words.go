package memory

import (
	"context"
	"hash/maphash"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/words"
	"fanline/internal/storage/store"
)

func mutedWordsKey(user ident.UserID) key { return key{kind: mutedWordsKind, id: int64(user)} }

func mutedWordsSize(muted []store.MutedWord) int {
	size := sliceHeader + (idBytes+2*stringHeader)*cap(muted)
	for _, word := range muted {
		size += len(word.Given) + len(word.Phrase.String())
	}
	return size
}

// MutedWords implements store.CacheableReads.
func (c *Cache) MutedWords(ctx context.Context, user ident.UserID) ([]store.MutedWord, error) {
	return findOrLoadOne(c, mutedWordsKey(user), mutedWordsSize, func() ([]store.MutedWord, error) {
		return c.store.MutedWords(ctx, user)
	})
}

// wordsSeed is secret and random, so that nobody can write two texts with the same key.
var wordsSeed = maphash.MakeSeed()

// wordsKey depends on the text alone. So the entry outlasts the blog's, which each like drops.
func wordsKey(b *domain.Blog) key {
	text := struct{ title, content string }{content: b.Content}
	if b.Title != nil {
		text.title = *b.Title
	}
	return key{kind: wordsKind, id: int64(maphash.Comparable(wordsSeed, text))} //nolint:gosec // Any bits will do.
}

// Words implements store.CacheableReads.
func (c *Cache) Words(blogs []*domain.Blog) []words.Text {
	cut := func(missing []*domain.Blog) ([]words.Text, error) { return c.store.Words(missing), nil }
	texts, _ := findOrLoad(c, blogs, wordsKey, words.Text.Size, cut) // Only cut could fail.
	return texts
}
