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

// MuteWord adds to a locked user's muted words.
func (tx *Tx) MuteWord(ctx context.Context, user ident.UserID, given string) error {
	inserted, err := tx.ent.MutedWord.Create().SetUserID(user).SetWord(given).SetCreatedAt(tx.Now).Save(ctx)
	if err != nil {
		return fmt.Errorf("muting a word: %w", err)
	}
	return tx.added(ctx, mutedWordsTable, row{id: inserted.ID, owner: user})
}

// UnmuteWords removes some of a locked user's muted words.
func (tx *Tx) UnmuteWords(ctx context.Context, user ident.UserID, muted []MutedWord) error {
	rows := lists.Map(muted, func(w MutedWord) row { return row{id: w.ID, owner: user} })
	return tx.remove(ctx, mutedWordsTable, rows...)
}

// Words implements CacheableReads.
func (cacheableQueries) Words(blogs []*domain.Blog) []words.Text {
	return lists.Map(blogs, func(b *domain.Blog) words.Text { return words.Of(b.Texts()...) })
}
