package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Like says that a user likes a blog.
type Like struct{ ent.Schema }

// Fields of the Like.
func (Like) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		blogID("blog_id"),
		instant("created_at"),
		field.String("reaction").SchemaType(exact).Default("").
			Comment("The like's name, which is empty for a plain one."),
	}
}

// Edges of the Like.
func (Like) Edges() []ent.Edge {
	return []ent.Edge{toUser("user"), toBlog()}
}

// Indexes of the Like.
func (Like) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "blog_id").Unique().StorageKey("likes_pair"),
		index.Fields("blog_id", "created_at", "id").StorageKey("likes_likers_list"),
		index.Fields("blog_id", "reaction", "created_at", "id").StorageKey("likes_by_reaction"),
		index.Fields("user_id", "created_at", "id", "blog_id").StorageKey("likes_list"),
	}
}
