package feed

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/reason"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/blog"
)

// Explanation says whether a feed holds a blog, and why.
type Explanation struct {
	IsInFeed bool
	// Reasons are those of the sources that bring it into the feed. If none does, they are all that apply.
	Reasons []reason.Description
}

// Explain explains the verdict of the viewer's feed on a blog or a repost. It returns nil if there is no such blog.
//
// It has no rule of its own. The verdict is the feed's, and the reasons are those by which the feed reaches it.
func (s *Service) Explain(
	ctx context.Context, viewer *domain.User, filter Filter, id ident.BlogID,
) (*Explanation, error) {
	if err := filter.Check(); err != nil {
		return nil, err
	}
	head, err := s.existingHead(ctx, id)
	if err != nil || head == nil {
		return nil, err
	}
	r := s.newReader(viewer, filter)
	held, err := r.holds(ctx, []domain.BlogHead{*head})
	if err != nil {
		return nil, err
	}
	bringing, all, err := r.reasonsOfSources(ctx, head)
	if err != nil {
		return nil, err
	}
	if held[0] {
		return &Explanation{IsInFeed: true, Reasons: bringing.Describe()}, nil
	}

	others, ofOriginal, err := r.reasonsOfFeed(ctx, head)
	if err != nil {
		return nil, err
	}
	all |= others
	reasons := all.Describe()
	for _, found := range (ofOriginal &^ all).Describe() {
		found.Message = "as for its original, " + found.Message
		reasons = append(reasons, found)
	}
	return &Explanation{Reasons: reasons}, nil
}

// existingHead returns a blog's head, or nil if the blog or its author is deleted.
func (s *Service) existingHead(ctx context.Context, id ident.BlogID) (*domain.BlogHead, error) {
	found, err := s.Cached.Blogs(ctx, []ident.BlogID{id})
	if err != nil || !visibility.Visible(found[0].Author) {
		return nil, err
	}
	return &found[0].Blog.BlogHead, nil
}

// reasonsOfSources returns the reasons of the sources that bring a blog, and those of all that have a reason for it.
func (r *reader) reasonsOfSources(ctx context.Context, head *domain.BlogHead) (bringing, all reason.Set, _ error) {
	var ofOthers reason.Set // what the sources that have no reason for it hold against it
	for _, s := range r.sources {
		found, err := s.reasons(ctx, []domain.BlogHead{*head})
		if err != nil {
			return 0, 0, err
		}
		if found[0]&reason.For == 0 {
			ofOthers |= found[0]
			continue
		}
		obstacles, err := r.Blogs.Obstacles(ctx, r.viewer, s.scope(), []*domain.BlogHead{head})
		if err != nil {
			return 0, 0, err
		}
		ofSource := found[0] | obstacles[0]
		bringing |= ofSource.If(ofSource.Brings())
		all |= ofSource
	}
	if all != 0 {
		return bringing, all, nil
	}
	// No source has it, so these are what would keep it out if one did.
	obstacles, err := r.Blogs.Obstacles(ctx, r.viewer, visibility.Recommendable, []*domain.BlogHead{head})
	if err != nil {
		return 0, 0, err
	}
	if head.RepostOf != 0 && !r.filter.IncludeReposts && r.authors != nil {
		ifIncluded, err := r.sourceOf(domain.RepostOutbox).reasons(ctx, []domain.BlogHead{*head})
		if err != nil {
			return 0, 0, err
		}
		ofOthers |= reason.RepostsExcluded | ifIncluded[0]
	}
	return 0, reason.NoSource | ofOthers | obstacles[0], nil
}

// reasonsOfFeed returns the reasons against a blog that hold for every source, and those against a repost's original.
func (r *reader) reasonsOfFeed(ctx context.Context, head *domain.BlogHead) (found, ofOriginal reason.Set, _ error) {
	found = r.excludedAsOwn(*head)
	if head.RepostOf == 0 {
		muted, err := r.mutedWord(ctx, head)
		return found | muted, 0, err
	}
	original, err := r.existingHead(ctx, head.RepostOf)
	if err != nil || original == nil {
		return found, reason.Deleted, err
	}
	obstacles, err := r.Blogs.Obstacles(ctx, r.viewer, r.scope.OfOriginal(), []*domain.BlogHead{original})
	if err != nil {
		return 0, 0, err
	}
	muted, err := r.mutedWord(ctx, original)
	if err != nil {
		return 0, 0, err
	}
	ofOriginal = obstacles[0] | muted
	if ofOriginal != 0 || !r.filter.IncludeReposts { // The blog then has no occurrence.
		return found, ofOriginal, nil
	}
	earlier, err := r.occurrences(ctx, []blog.Head{{BlogHead: *head, Original: *original}})
	return found | reason.RepeatedRepost.If(earlier.repeats(head.Entry())), 0, err
}

func (r *reader) mutedWord(ctx context.Context, head *domain.BlogHead) (reason.Set, error) {
	muted, err := r.Blogs.MutedAmong(ctx, r.viewer, []*domain.BlogHead{head})
	if err != nil {
		return 0, err
	}
	return reason.MutedWord.If(muted[0]), nil
}
