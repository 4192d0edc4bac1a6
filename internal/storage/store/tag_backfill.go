package store

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// This file has the job that brings blog_tags in step with the blogs that came with an upgrade or a restore, whose
// rows may be missing or follow an earlier version's rules. Most rows are right, so it compares them without locks.

var hashtagBackfill = backfill{table: "blogs", progressColumn: "unindexed_hashtags", batchSize: maxListSize}

// IndexHashtags corrects the rows of some blogs' hashtags and given tags. It reports whether it had blogs to check.
func (s *Store) IndexHashtags(ctx context.Context) (bool, error) {
	return s.backfillStep(ctx, hashtagBackfill, func(ids []int64) error {
		stale, err := s.blogsWithStaleTags(ctx, lists.As[ident.BlogID](ids))
		if err != nil {
			return err
		}
		laneOfAuthor := func(b *domain.Blog) laneSet { return lanesOf(b.AuthorID) }
		for _, batch := range batchesByLane(stale, jobBatch, laneOfAuthor) {
			if err := s.retag(ctx, lists.Map(batch, idOfBlog)); err != nil {
				return err
			}
		}
		return nil
	})
}

// blogsWithStaleTags may err about a blog that is edited between its two reads. That does no harm: an edit that
// changes the tags writes the right rows, and retag reads the blog again.
func (s *Store) blogsWithStaleTags(ctx context.Context, ids []ident.BlogID) ([]*domain.Blog, error) {
	reads := cacheableQueries{s.queries}
	blogs, err := reads.BlogsAlone(ctx, ids)
	if err != nil {
		return nil, err
	}
	stored, err := reads.TagsOfBlogs(ctx, ids)
	if err != nil {
		return nil, err
	}
	var stale []*domain.Blog
	for i, b := range blogs {
		slices.Sort(stored[i])
		if b != nil && !slices.Equal(stored[i], tagHashesOf(b)) {
			stale = append(stale, b)
		}
	}
	return stale, nil
}

func (s *Store) retag(ctx context.Context, ids []ident.BlogID) error {
	return s.Write(ctx, Locks{}, func(tx *Tx) error {
		if err := tx.LockBlogs(ctx, ids...); err != nil {
			return err
		}
		return tx.replaceTags(ctx, lists.NonNil(lists.Map(ids, tx.Blog))...)
	})
}
