package upsert

import (
	"context"
	"maps"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/blog"
	"fanline/internal/storage/store"
)

// namedBlogs are the locked blogs that a transaction's comments or likes refer to, by external id.
type namedBlogs map[string]*blog.View

var errNoBlog = fault.On("blogExternalId", fault.NotFound, "no blog has this blogExternalId, or it has been deleted")

func lockNamedBlogs(ctx context.Context, tx *store.Tx, externalIDs []string) (namedBlogs, error) {
	ids, err := tx.BlogIDsByImportID(ctx, externalIDs)
	if err != nil {
		return nil, err
	}
	if err := tx.LockBlogs(ctx, slices.Collect(maps.Values(ids))...); err != nil {
		return nil, err
	}
	blogs := lists.NonNil(lists.Map(slices.Collect(maps.Values(ids)), tx.Blog))
	authors, err := tx.Users(ctx, lists.Map(blogs, func(b *domain.Blog) ident.UserID { return b.AuthorID }))
	if err != nil {
		return nil, err
	}
	named := namedBlogs{}
	for i, b := range blogs {
		if visibility.Visible(authors[i]) {
			named[b.ExternalID] = &blog.View{Blog: b, Author: authors[i]}
		}
	}
	return named, nil
}

// checkUnblocked refuses an act by a user, who is nil if they are yet to be created, across a block with any of others.
func checkUnblocked(ctx context.Context, tx *store.Tx, field string, user *domain.User, others ...ident.UserID) error {
	relations, err := tx.Relations(ctx, user.IDOrZero(), domain.Blocks|domain.BlockedBy, domain.UserTargets(others))
	if err == nil && slices.Max(relations) != 0 {
		return fault.On(field, fault.Blocked, "there is a block between this user and one whom they answer")
	}
	return err
}
