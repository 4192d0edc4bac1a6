package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/index"
)

// Hide keeps one blog out of a user's feeds.
type Hide struct{ ent.Schema }

// Fields of the Hide.
func (Hide) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		blogID("blog_id"),
		instant("created_at"),
	}
}

// Edges of the Hide.
func (Hide) Edges() []ent.Edge {
	return []ent.Edge{toUser("user"), toBlog()}
}

// Indexes of the Hide.
func (Hide) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "blog_id").Unique().StorageKey("hides_pair"),
		index.Fields("user_id", "created_at", "id").StorageKey("hides_list"),
		index.Fields("blog_id").StorageKey("hides_blog"),
	}
}
