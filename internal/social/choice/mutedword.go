package choice

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/valid"
	"fanline/internal/domain/text/words"
	"fanline/internal/storage/store"
)

// MutedWords returns the viewer's muted words as they were given, most recent first.
func (s *Service) MutedWords(ctx context.Context, viewerID ident.UserID) ([]string, error) {
	muted, err := s.Cached.MutedWords(ctx, viewerID)
	if err != nil {
		return nil, err
	}
	return charged(ctx, lists.Map(muted, func(w store.MutedWord) string { return w.Given }))
}

// MuteWord mutes a word or a phrase, and returns the viewer. If another spelling of it is muted, that one stays.
func (s *Service) MuteWord(ctx context.Context, viewerID ident.UserID, given string) (*domain.User, error) {
	form, err := comparedForm(given)
	if err != nil {
		return nil, err
	}
	return s.change(ctx, viewerID, func(tx *store.Tx) error {
		muted, err := tx.MutedWords(ctx, viewerID)
		switch {
		case err != nil:
			return err
		case len(spellingsOf(form, muted)) > 0:
			return nil
		case len(muted) >= MaxMutedWords:
			return fault.On("word", fault.LimitReached, "you can mute at most %d words", MaxMutedWords)
		}
		return tx.MuteWord(ctx, viewerID, given)
	})
}

// UnmuteWord undoes MuteWord, given any spelling.
func (s *Service) UnmuteWord(ctx context.Context, viewerID ident.UserID, given string) (*domain.User, error) {
	form, err := comparedForm(given)
	if err != nil {
		return nil, err
	}
	return s.change(ctx, viewerID, func(tx *store.Tx) error {
		muted, err := tx.MutedWords(ctx, viewerID)
		if err != nil {
			return err
		}
		return tx.UnmuteWords(ctx, viewerID, spellingsOf(form, muted))
	})
}

// comparedForm returns what all spellings of a phrase have in common, or an error if it cannot be muted.
func comparedForm(given string) (string, error) {
	if err := valid.Text("word", given, valid.MaxMutedWord); err != nil {
		return "", err
	}
	phrase, hasWords := words.ParsePhrase(given)
	if !hasWords {
		return "", fault.On("word", fault.Invalid, "word must have a letter, a digit or an emoji in it")
	}
	return phrase.String(), nil
}

// spellingsOf returns the muted words that have a compared form. There can be several only if a release has changed
// how words are compared.
func spellingsOf(form string, muted []store.MutedWord) []store.MutedWord {
	return slices.DeleteFunc(slices.Clone(muted), func(w store.MutedWord) bool { return w.Phrase.String() != form })
}
