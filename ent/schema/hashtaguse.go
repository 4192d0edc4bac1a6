package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// HashtagUse is a hashtag of a recent blog that is for everyone and is not taken down. Trends are computed from these.
type HashtagUse struct{ ent.Schema }

// Fields of the HashtagUse.
func (HashtagUse) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("author_id"),
		blogID("blog_id"),
		field.String("tag").SchemaType(map[string]string{dialect.MySQL: "varbinary(1000)"}).
			Comment("The compared form."),
		// The blog's creation time.
		instant("created_at"),
	}
}

// Indexes of the HashtagUse.
func (HashtagUse) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("created_at").StorageKey("hashtag_uses_time"),
		index.Fields("blog_id").StorageKey("hashtag_uses_blog"),
	}
}
