package memory

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
)

func blogKey(id ident.BlogID) key { return key{kind: blogKind, id: int64(id)} }

func blogSize(b *domain.Blog) int {
	if b == nil {
		return 0
	}
	const structBytes, bytesPerListItem, bytesPerMedium = 368, 24, 128
	inLists := bytesPerListItem*(len(b.Tags)+len(b.Groups)+len(b.Poll.Texts())) + bytesPerMedium*cap(b.Media)
	inMaps := b.Mentions.Size() + b.NamedLikes.Size() + b.Votes.Size()
	return structBytes + b.Size() + len(b.ExternalID) + len(b.TakeDownReason) + inLists + inMaps
}

// Blogs implements store.CacheableReads. Blogs and authors are separate entries, so a change to a user drops no blog.
func (c *Cache) Blogs(ctx context.Context, ids []ident.BlogID) ([]domain.Authored, error) {
	blogs, err := findOrLoad(c, ids, blogKey, blogSize, func(missing []ident.BlogID) ([]*domain.Blog, error) {
		return c.store.BlogsAlone(ctx, missing)
	})
	if err != nil {
		return nil, err
	}
	authorIDs := make([]ident.UserID, 0, len(blogs))
	for _, blog := range blogs {
		if blog != nil {
			authorIDs = append(authorIDs, blog.AuthorID)
		}
	}
	authors, err := c.Users(ctx, authorIDs)
	if err != nil {
		return nil, err
	}

	// authors has an element only for each blog that exists, so it needs its own index. A map would allocate.
	authorIndex := 0
	authored := make([]domain.Authored, len(blogs))
	for i, blog := range blogs {
		if blog == nil {
			continue
		}
		author := authors[authorIndex]
		authorIndex++
		if author != nil {
			authored[i] = domain.Authored{Blog: blog, Author: author}
		}
	}
	return authored, nil
}
