package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Upload is a picture in the media store. Its row is written before its files, and removed after them.
type Upload struct{ ent.Schema }

// Fields of the Upload.
func (Upload) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		field.String("name").SchemaType(exact).Unique(),
		field.String("state").SchemaType(varchar("32")),
		field.Int("width"),
		field.Int("height"),
		field.String("blurhash"),
		// These are zero until it is attached, and stay zero for a user's avatar.
		blogID("blog_id"),
		groupID("group_id"),
		instant("created_at"),
		// The sweep looks at the row from this time on. It is zero while the upload is attached.
		instant("due_at"),
	}
}

// Indexes of the Upload.
func (Upload) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "state").StorageKey("uploads_user"),
		index.Fields("due_at").StorageKey("uploads_due"),
	}
}
