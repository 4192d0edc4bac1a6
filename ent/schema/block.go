package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/index"
)

// Block hides the blogs of a user and the target from each other.
type Block struct{ ent.Schema }

// Fields of the Block.
func (Block) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		userID("target_id"),
		instant("created_at"),
	}
}

// Edges of the Block.
func (Block) Edges() []ent.Edge {
	return []ent.Edge{toUser("user"), toUser("target")}
}

// Indexes of the Block.
func (Block) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "target_id").Unique().StorageKey("blocks_pair"),
		index.Fields("user_id", "created_at", "id").StorageKey("blocks_list"),
		index.Fields("target_id").StorageKey("blocks_target"),
	}
}
