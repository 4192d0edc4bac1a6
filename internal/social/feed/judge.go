package feed

import (
	"cmp"
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/limits/budget"
	"fanline/internal/social/blog"
)

// This file decides which candidates the feed holds. Each function keeps their order, and reports those that it
// leaves out to the request's budget.

// withoutHidden returns the entries that the viewer has not hidden. It needs not even their heads.
func (r *reader) withoutHidden(ctx context.Context, entries []domain.Entry) ([]domain.Entry, error) {
	// Hiding a blog hides its reposts too.
	originals := lists.Map(entries, func(e domain.Entry) domain.Target {
		return domain.Target{Blog: cmp.Or(e.RepostOf, e.Blog)}
	})
	relations, err := r.Cached.Relations(ctx, r.viewer.ID, domain.Hides, originals)
	if err != nil {
		return nil, err
	}
	kept := make([]domain.Entry, 0, len(entries))
	for i, entry := range entries {
		if !relations[i].Any(domain.Hides) {
			kept = append(kept, entry)
		}
	}
	if err := budget.PassOver(ctx, len(entries)-len(kept)); err != nil {
		return nil, err
	}
	return kept, nil
}

// judge returns the candidates that the feed holds. It loads no text.
func (r *reader) judge(ctx context.Context, candidates []domain.Entry) ([]domain.Entry, error) {
	heads, err := r.Blogs.Judge(ctx, r.viewer, r.scope, domain.BlogIDs(candidates))
	if err != nil {
		return nil, err
	}
	if err := applyFeedRules(ctx, r, candidates, heads, func(h *blog.Head) blog.Head { return *h }); err != nil {
		return nil, err
	}
	held := lists.Where(candidates, lists.AreSet(heads))
	if err := budget.PassOver(ctx, len(candidates)-len(held)); err != nil {
		return nil, err
	}
	return held, nil
}

// judgeAndLoad returns the views of the candidates that the feed holds, for at most a page of candidates.
func (r *reader) judgeAndLoad(ctx context.Context, candidates []domain.Entry) ([]*blog.View, error) {
	filter := func(views []*blog.View) error { return applyFeedRules(ctx, r, candidates, views, (*blog.View).Head) }
	views, err := r.Blogs.LoadFiltered(ctx, r.viewer, r.scope, domain.BlogIDs(candidates), filter)
	if err != nil {
		return nil, err
	}
	views = lists.NonNil(views)
	if err := budget.PassOver(ctx, len(candidates)-len(views)); err != nil {
		return nil, err
	}
	return views, nil
}

// applyFeedRules takes the view or the head of each candidate, or nil where the visibility rule has left it out.
// It replaces with nil the others that the feed does not hold.
func applyFeedRules[T any](
	ctx context.Context, r *reader, candidates []domain.Entry, blogs []*T, headOf func(*T) blog.Head,
) error {
	if r.checksSources() {
		if err := dropUnbrought(ctx, r, blogs, headOf); err != nil {
			return err
		}
	}
	var reposts []blog.Head
	for i, b := range blogs {
		if b == nil {
			continue
		}
		// After a restore, the database can give a lost blog's id to a new one. The times then differ.
		if head := headOf(b); head.Entry() != candidates[i] {
			blogs[i] = nil
		} else if head.RepostOf != 0 {
			reposts = append(reposts, head)
		}
	}
	if len(reposts) == 0 {
		return nil
	}
	found, err := r.occurrences(ctx, reposts)
	if err != nil {
		return err
	}
	for i, candidate := range candidates {
		if found.repeats(candidate) {
			blogs[i] = nil
		}
	}
	return nil
}

// dropUnbrought replaces with nil the views or heads that no source brings.
func dropUnbrought[T any](ctx context.Context, r *reader, blogs []*T, headOf func(*T) blog.Head) error {
	present := lists.NonNil(slices.Clone(blogs))
	brought, err := r.brings(ctx, lists.Map(present, func(b *T) domain.BlogHead { return headOf(b).BlogHead }))
	if err != nil {
		return err
	}
	for i, b := range blogs {
		if b != nil {
			if !brought[0] {
				blogs[i] = nil
			}
			brought = brought[1:]
		}
	}
	return nil
}
