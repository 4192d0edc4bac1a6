package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// FollowedTag brings a tag's blogs into a user's feed.
type FollowedTag struct{ ent.Schema }

// Fields of the FollowedTag.
func (FollowedTag) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		field.Text("tag").
			Comment("The compared form."),
		field.String("tag_hash").SchemaType(exact),
		instant("created_at"),
	}
}

// Indexes of the FollowedTag.
func (FollowedTag) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "tag_hash").Unique().StorageKey("followed_tags_pair"),
	}
}
