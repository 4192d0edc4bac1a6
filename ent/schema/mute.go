package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/index"
)

// Mute keeps the target's blogs out of a user's feeds.
type Mute struct{ ent.Schema }

// Fields of the Mute.
func (Mute) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		userID("target_id"),
		instant("created_at"),
	}
}

// Edges of the Mute.
func (Mute) Edges() []ent.Edge {
	return []ent.Edge{toUser("user"), toUser("target")}
}

// Indexes of the Mute.
func (Mute) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "target_id").Unique().StorageKey("mutes_pair"),
		index.Fields("user_id", "created_at", "id").StorageKey("mutes_list"),
		index.Fields("target_id", "user_id").StorageKey("mutes_muters"),
	}
}

// RepostMute keeps the target's reposts out of a user's feeds.
type RepostMute struct{ ent.Schema }

// Fields of the RepostMute.
func (RepostMute) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		userID("target_id"),
		instant("created_at"),
	}
}

// Indexes of the RepostMute.
func (RepostMute) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "target_id").Unique().StorageKey("repost_mutes_pair"),
		index.Fields("user_id", "created_at", "id").StorageKey("repost_mutes_list"),
		index.Fields("target_id").StorageKey("repost_mutes_target"),
	}
}
