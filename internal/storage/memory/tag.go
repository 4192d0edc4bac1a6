package memory

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
)

// hashBytes is the length of a tag's hash.
const hashBytes = 64

func blogTagsKey(id ident.BlogID) key { return key{kind: blogTagsKind, id: int64(id)} }

// TagsOfBlogs implements store.CacheableReads.
func (c *Cache) TagsOfBlogs(ctx context.Context, ids []ident.BlogID) ([][]string, error) {
	sizeOf := func(hashes []string) int { return sliceHeader + (stringHeader+hashBytes)*cap(hashes) }
	return findOrLoad(c, ids, blogTagsKey, sizeOf, func(missing []ident.BlogID) ([][]string, error) {
		return c.store.TagsOfBlogs(ctx, missing)
	})
}

func followedTagsKey(user ident.UserID) key { return key{kind: followedTagsKind, id: int64(user)} }

func followedTagsSize(followed []domain.FollowedTag) int {
	size := sliceHeader + (idBytes+2*stringHeader)*cap(followed)
	for _, tag := range followed {
		size += len(tag.Tag) + hashBytes
	}
	return size
}

// FollowedTags implements store.CacheableReads.
func (c *Cache) FollowedTags(ctx context.Context, user ident.UserID) ([]domain.FollowedTag, error) {
	return findOrLoadOne(c, followedTagsKey(user), followedTagsSize, func() ([]domain.FollowedTag, error) {
		return c.store.FollowedTags(ctx, user)
	})
}
