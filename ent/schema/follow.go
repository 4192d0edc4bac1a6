package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/index"
)

// Follow says that one user follows another.
type Follow struct{ ent.Schema }

// Fields of the Follow.
func (Follow) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("follower_id"),
		userID("followee_id"),
		instant("created_at"),
	}
}

// Edges of the Follow.
func (Follow) Edges() []ent.Edge {
	return []ent.Edge{toUser("follower"), toUser("followee")}
}

// Indexes of the Follow.
func (Follow) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("follower_id", "followee_id").Unique().StorageKey("follows_pair"),
		index.Fields("followee_id", "follower_id").StorageKey("follows_fans"),
		index.Fields("follower_id", "created_at", "id").StorageKey("follows_following_list"),
		index.Fields("followee_id", "created_at", "id").StorageKey("follows_followers_list"),
	}
}
