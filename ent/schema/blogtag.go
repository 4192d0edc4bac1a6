package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// BlogTag links a blog to one of its tags, so that blogs can be listed by tag.
type BlogTag struct{ ent.Schema }

// Fields of the BlogTag.
func (BlogTag) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("author_id"),
		blogID("blog_id"),
		field.String("tag_hash").SchemaType(exact).
			Comment("SHA-256 of the folded tag, in hex. Folding can make a tag too long for an index."),
		// The blog's creation time.
		instant("created_at"),
	}
}

// Indexes of the BlogTag.
func (BlogTag) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("tag_hash", "created_at", "blog_id").StorageKey("blog_tags_list"),
		index.Fields("tag_hash", "author_id", "created_at", "blog_id").StorageKey("blog_tags_author"),
		index.Fields("blog_id").StorageKey("blog_tags_blog"),
	}
}
