package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Vote is a user's answer to a blog's poll.
type Vote struct{ ent.Schema }

// Fields of the Vote.
func (Vote) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		blogID("blog_id"),
		field.String("choices").SchemaType(varchar("32")).
			Comment("A domain.Vote."),
		instant("created_at"),
	}
}

// Indexes of the Vote.
func (Vote) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "blog_id").Unique().StorageKey("votes_pair"),
		index.Fields("blog_id", "choices").StorageKey("votes_blog"),
	}
}
