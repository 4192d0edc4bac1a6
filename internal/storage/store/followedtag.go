package store

import (
	"context"
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/tags"
	"fanline/internal/storage/database"
)

// FollowedTags implements CacheableReads.
func (q cacheableQueries) FollowedTags(ctx context.Context, user ident.UserID) ([]domain.FollowedTag, error) {
	const query = "SELECT id, tag, tag_hash FROM followed_tags WHERE user_id = ? ORDER BY created_at DESC, id DESC"
	fields := func(t *domain.FollowedTag) []any { return []any{&t.ID, &t.Tag, &t.Hash} }
	followed, err := database.Select(ctx, q.prepared, fields, query, user)
	if err != nil {
		return nil, fmt.Errorf("reading followed tags: %w", err)
	}
	return followed, nil
}

// FollowedTagKeys returns the tags.Key of each tag that each of a few users follows.
func (q queries) FollowedTagKeys(ctx context.Context, users []ident.UserID) (map[ident.UserID][]int64, error) {
	type follow struct {
		user ident.UserID
		hash string
	}
	fields := func(f *follow) []any { return []any{&f.user, &f.hash} }
	query := "SELECT user_id, tag_hash FROM followed_tags WHERE user_id IN " + database.List(users)
	follows, err := database.Select(ctx, q.conn, fields, query)
	if err != nil {
		return nil, fmt.Errorf("reading the followed tags of several users: %w", err)
	}
	keys := map[ident.UserID][]int64{}
	for _, f := range follows {
		keys[f.user] = append(keys[f.user], tags.Key(f.hash))
	}
	return keys, nil
}

// FollowTag makes a locked user follow a tag, given its compared form. The caller must have checked that they do not.
func (tx *Tx) FollowTag(ctx context.Context, user ident.UserID, tag string) error {
	inserted, err := tx.ent.FollowedTag.Create().
		SetUserID(user).SetTag(tag).SetTagHash(tags.Hash(tag)).SetCreatedAt(tx.Now).
		Save(ctx)
	if err != nil {
		return fmt.Errorf("following a tag: %w", err)
	}
	tx.changed(FollowedTagKeys, user, tags.Key(inserted.TagHash))
	return tx.added(ctx, followedTagsTable, row{id: inserted.ID, owner: user})
}

// UnfollowTag removes one of the tags that a locked user follows.
func (tx *Tx) UnfollowTag(ctx context.Context, user ident.UserID, followed domain.FollowedTag) error {
	return tx.remove(ctx, followedTagsTable, row{id: followed.ID, owner: user})
}
