package store

import (
	"context"
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/words"
	"fanline/internal/storage/database"
)

// MutedWord is a word or a phrase that a user has muted.
type MutedWord struct {
	ID int64
	// Given is how the user wrote it.
	Given  string
	Phrase words.Phrase
}

// MutedWords implements CacheableReads.
func (q cacheableQueries) MutedWords(ctx context.Context, user ident.UserID) ([]MutedWord, error) {
	const query = "SELECT id, word FROM muted_words WHERE user_id = ? ORDER BY created_at DESC, id DESC"
	fields := func(w *MutedWord) []any { return []any{&w.ID, &w.Given} }
	muted, err := database.Select(ctx, q.prepared, fields, query, user)
	if err != nil {
		return nil, fmt.Errorf("reading muted words: %w", err)
	}
	for i := range muted {
		muted[i].Phrase, _ = words.ParsePhrase(muted[i].Given) // One without a word is never stored.
	}
	return muted, nil
}

// Words implements CacheableReads.
func (cacheableQueries) Words(blogs []*domain.Blog) []words.Text {
	return lists.Map(blogs, func(b *domain.Blog) words.Text {
		if b.Title == nil {
			return words.Of(b.Content)
		}
		return words.Of(*b.Title, b.Content)
	})
}
