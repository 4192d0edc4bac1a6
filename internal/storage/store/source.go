package store

import (
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
)

// blogSource is a table whose rows are read as blogs. There are two: blogs and reposts.
type blogSource struct {
	table, authorColumn string
	// idOffset is added to a row's id to give its id as a blog.
	idOffset ident.BlogID
	// columns selects a whole blog from the table, aliased as b, and fields returns their destinations.
	columns string
	fields  func(*domain.Blog) []any
	// headColumns and headFields do the same for a blog's head.
	headColumns string
	headFields  func(*domain.BlogHead) []any
}

var (
	ownBlogs = &blogSource{
		table:        "blogs",
		authorColumn: "author_id",
		columns:      blogColumns,
		fields:       blogFields,
		headColumns:  headColumns,
		headFields:   headFields,
	}
	repostedBlogs = &blogSource{
		table:        "reposts",
		authorColumn: "user_id",
		idOffset:     ident.RepostBase,
		columns:      repostColumns,
		fields:       func(b *domain.Blog) []any { return repostFields(&b.BlogHead) },
		headColumns:  repostColumns,
		headFields:   repostFields,
	}
	blogSources = []*blogSource{ownBlogs, repostedBlogs}
)

// repostColumns selects a repost, which has nothing but a head.
var repostColumns = fmt.Sprintf("b.id + %d, b.user_id, b.created_at, b.blog_id", ident.RepostBase)

func repostFields(b *domain.BlogHead) []any {
	return []any{&b.ID, &b.AuthorID, &b.CreatedAt, &b.RepostOf}
}

func sourceOf(reposts bool) *blogSource {
	if reposts {
		return repostedBlogs
	}
	return ownBlogs
}

func (s *blogSource) rowID(id ident.BlogID) ident.BlogID { return id - s.idOffset }

// rowIDs picks the blogs that belong in this table, and returns the ids of their rows.
func (s *blogSource) rowIDs(ids []ident.BlogID) []ident.BlogID {
	var rowIDs []ident.BlogID
	for _, id := range ids {
		if id != 0 && sourceOf(id.IsRepost()) == s {
			rowIDs = append(rowIDs, s.rowID(id))
		}
	}
	return rowIDs
}
