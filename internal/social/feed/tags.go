package feed

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/reason"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/blog"
)

// tagSource is the lists of the tags that the viewer follows.
type tagSource struct {
	*Service
	withoutInbox
	viewer *domain.User
	// inLists has the blogs that this read has found in those lists, which saves looking their tags up.
	inLists map[ident.BlogID]bool
}

func (tagSource) scope() visibility.Scope { return visibility.Tagged }

func (s tagSource) pull(ctx context.Context, span domain.Span, n int) ([]domain.Entry, error) {
	followed, err := s.Cached.FollowedTags(ctx, s.viewer.ID)
	if err != nil {
		return nil, err
	}
	outboxes := lists.Map(followed, func(tag domain.FollowedTag) domain.Outbox { return domain.OutboxOfTag(tag.Hash) })
	entries, err := s.Cached.Merge(ctx, outboxes, span, n)
	for _, entry := range entries {
		s.inLists[entry.Blog] = true
	}
	return entries, err
}

func (s tagSource) reasons(ctx context.Context, blogs []domain.BlogHead) ([]reason.Set, error) {
	followed, err := s.Cached.FollowedTags(ctx, s.viewer.ID)
	if err != nil {
		return nil, err
	}
	isKnown := func(id ident.BlogID) bool { return id.IsRepost() || s.inLists[id] }
	unknown := slices.DeleteFunc(lists.Map(blogs, idOf), isKnown)
	hashes, err := s.Cached.TagsOfBlogs(ctx, unknown)
	if err != nil {
		return nil, err
	}
	for i, id := range unknown {
		hasTag := func(tag domain.FollowedTag) bool { return slices.Contains(hashes[i], tag.Hash) }
		s.inLists[id] = slices.ContainsFunc(followed, hasTag)
	}
	return lists.Map(blogs, func(b domain.BlogHead) reason.Set { return reason.FollowedTag.If(s.inLists[b.ID]) }), nil
}

// FollowedTagsOf returns, for each blog, those of its tags that the viewer follows, in their compared form.
func (s *Service) FollowedTagsOf(ctx context.Context, viewer ident.UserID, blogs []*blog.View) ([][]string, error) {
	followed, err := s.Cached.FollowedTags(ctx, viewer)
	if err != nil {
		return nil, err
	}
	isUnfollowed := func(tag string) bool {
		return !slices.ContainsFunc(followed, func(f domain.FollowedTag) bool { return f.Tag == tag })
	}
	return lists.Map(blogs, func(v *blog.View) []string { return slices.DeleteFunc(v.ListedTags(), isUnfollowed) }), nil
}
