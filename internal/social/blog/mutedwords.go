package blog

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
	"fanline/internal/storage/store"
)

// A viewer's muted words keep a blog out of their lists if its own text has one, or that of a blog which it quotes and
// they may read. Their own text never counts. A repost has no text, and goes when its original does.

func honoursMutedWords(viewer *domain.User, scope visibility.Scope) bool {
	return viewer != nil && viewer.MutedWordCount > 0 && scope.HonoursMutedWords()
}

// dropMuted replaces with nil the views that the viewer's muted words keep out of a list with the scope.
func (s *Service) dropMuted(ctx context.Context, viewer *domain.User, scope visibility.Scope, views []*View) error {
	if !honoursMutedWords(viewer, scope) {
		return nil
	}
	muted, err := s.areMuted(ctx, viewer, lists.Map(views, func(v *View) *domain.Blog {
		if v == nil {
			return nil
		}
		return v.Blog
	}))
	if err != nil {
		return err
	}
	for _, view := range lists.Where(views, muted) {
		*view = View{} // It shares its allocation with the other views, and must not keep its text alive.
	}
	lists.NilWhere(views, muted)
	return nil
}

// MutedAmong reports for each head, which may be nil, whether the viewer's muted words keep its blog out of lists.
// It reads the text a page at a time, and lets it go again.
func (s *Service) MutedAmong(ctx context.Context, viewer *domain.User, heads []*domain.BlogHead) ([]bool, error) {
	muted := make([]bool, 0, len(heads))
	for chunk := range slices.Chunk(heads, blogsPerRead) {
		blogs, err := s.readToJudge(ctx, lists.Map(chunk, func(head *domain.BlogHead) ident.BlogID {
			if head == nil || head.RepostOf != 0 {
				return 0
			}
			return head.ID
		}))
		if err != nil {
			return nil, err
		}
		verdicts, err := s.areMuted(ctx, viewer, blogs)
		if err != nil {
			return nil, err
		}
		muted = append(muted, verdicts...)
	}
	return muted, nil
}

// readToJudge returns the blog for each id, or nil. The reader does not get their text, so it is charged as discarded.
func (s *Service) readToJudge(ctx context.Context, ids []ident.BlogID) ([]*domain.Blog, error) {
	blogs := make([]*domain.Blog, len(ids))
	if !slices.ContainsFunc(ids, func(id ident.BlogID) bool { return id != 0 }) {
		return blogs, nil
	}
	found, err := s.Cached.Blogs(ctx, ids)
	if err != nil {
		return nil, err
	}
	size := 0
	for i, b := range found {
		blogs[i] = b.Blog
		size += sizeOf(b.Blog, b.Author)
	}
	return blogs, budget.Discard(ctx, size)
}

// areMuted is MutedAmong for blogs that are loaded.
func (s *Service) areMuted(ctx context.Context, viewer *domain.User, blogs []*domain.Blog) ([]bool, error) {
	words, err := s.Cached.MutedWords(ctx, viewer.ID)
	if err != nil {
		return nil, err
	}
	muted := s.haveAny(viewer, blogs, words)
	quotedIDs := make([]ident.BlogID, len(blogs))
	for i, b := range blogs {
		if b != nil && !muted[i] && b.AuthorID != viewer.ID {
			quotedIDs[i] = b.QuoteOf
		}
	}
	for start := 0; start < len(blogs); start += blogsPerRead {
		mutedQuotes, err := s.mutedAndReadable(ctx, viewer, lists.FirstN(quotedIDs[start:], blogsPerRead), words)
		if err != nil {
			return nil, err
		}
		for i, quotesMuted := range mutedQuotes {
			muted[start+i] = muted[start+i] || quotesMuted
		}
	}
	return muted, nil
}

// mutedAndReadable reports for each id whether its blog has one of the words, and the viewer may read it.
// Otherwise a quote that vanished would tell them a word of a blog that they may not read.
func (s *Service) mutedAndReadable(
	ctx context.Context, viewer *domain.User, ids []ident.BlogID, words []store.MutedWord,
) ([]bool, error) {
	blogs, err := s.readToJudge(ctx, ids)
	if err != nil {
		return nil, err
	}
	muted := s.haveAny(viewer, blogs, words)
	if !slices.Contains(muted, true) {
		return muted, nil
	}
	readable, err := s.judgeWithoutOriginals(ctx, viewer, visibility.Readable, ids)
	if err != nil {
		return nil, err
	}
	for i := range muted {
		muted[i] = muted[i] && readable[i] != nil
	}
	return muted, nil
}

// haveAny reports for each blog, which may be nil, whether someone else wrote one of the words in it.
func (s *Service) haveAny(viewer *domain.User, blogs []*domain.Blog, words []store.MutedWord) []bool {
	isOthersText := func(b *domain.Blog) bool { return b != nil && b.RepostOf == 0 && b.AuthorID != viewer.ID }
	found := lists.Map(blogs, isOthersText)
	texts := s.Cached.Words(lists.Where(blogs, found))
	for i, isChecked := range found {
		if isChecked {
			found[i] = slices.ContainsFunc(words, func(w store.MutedWord) bool { return texts[0].Has(w.Phrase) })
			texts = texts[1:]
		}
	}
	return found
}
