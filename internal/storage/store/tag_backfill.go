package store

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// This file has the job that brings blog_tags and hashtag_uses in step with the blogs that came with an upgrade or a
// restore, whose rows may be missing or follow an earlier version's rules. Most rows of blog_tags are right, so it
// compares them without locks.

var hashtagBackfill = backfill{table: "blogs", progressColumn: "unindexed_hashtags", batchSize: maxListSize}

// IndexHashtags corrects the rows of some blogs' hashtags and given tags. It reports whether it had blogs to check.
func (s *Store) IndexHashtags(ctx context.Context) (bool, error) {
	return s.backfillStep(ctx, hashtagBackfill, func(ids []int64) error {
		stale, trending, err := s.blogsToRetag(ctx, lists.As[ident.BlogID](ids))
		if err != nil {
			return err
		}
		if err := s.rewrite(ctx, stale, (*Tx).replaceTags); err != nil {
			return err
		}
		return s.rewrite(ctx, trending, (*Tx).replaceHashtagUses)
	})
}

// blogsToRetag returns the blogs whose stored tags are wrong, and those whose hashtags count for trends.
// It may err about a blog that is edited between its two reads. That does no harm: an edit that changes the tags
// writes the right rows, and rewrite reads the blog again.
func (s *Store) blogsToRetag(ctx context.Context, ids []ident.BlogID) (stale, trending []*domain.Blog, err error) {
	reads := cacheableQueries{s.queries}
	blogs, err := reads.BlogsAlone(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	stored, err := reads.TagsOfBlogs(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	for i, b := range blogs {
		slices.Sort(stored[i])
		if b != nil && !slices.Equal(stored[i], tagHashesOf(b)) {
			stale = append(stale, b)
		}
		if b != nil && len(hashtagsCountedAt(s.now(), b)) > 0 {
			trending = append(trending, b)
		}
	}
	return stale, trending, nil
}

// rewrite locks some blogs, a few at a time, and calls replace with those that still exist.
func (s *Store) rewrite(
	ctx context.Context, blogs []*domain.Blog, replace func(*Tx, context.Context, ...*domain.Blog) error,
) error {
	laneOfAuthor := func(b *domain.Blog) laneSet { return lanesOf(b.AuthorID) }
	for _, batch := range batchesByLane(blogs, jobBatch, laneOfAuthor) {
		ids := lists.Map(batch, idOfBlog)
		err := s.Write(ctx, Locks{}, func(tx *Tx) error {
			if err := tx.LockBlogs(ctx, ids...); err != nil {
				return err
			}
			return replace(tx, ctx, lists.NonNil(lists.Map(ids, tx.Blog))...)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
