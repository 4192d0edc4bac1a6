package schema

import (
	"math"

	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// IndexedBlog says which rows of search_terms a blog has, so that the much larger table needs no second index.
//
// Ent does not describe search_terms itself, since its primary key is (term, created_at, blog_id).
type IndexedBlog struct{ ent.Schema }

// Fields of the IndexedBlog.
func (IndexedBlog) Fields() []ent.Field {
	return []ent.Field{
		blogID("id"),
		userID("author_id"),
		// The blog's creation time when it was indexed.
		instant("created_at"),
		field.Bytes("terms").MaxLen(math.MaxUint32).
			Comment("Four bytes for each term, in ascending order."),
	}
}
