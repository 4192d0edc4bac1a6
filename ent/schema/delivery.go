package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"fanline/internal/domain/ident"
)

// Delivery is a blog that has not reached every inbox yet. It is inserted in the same transaction as the blog.
type Delivery struct{ ent.Schema }

// Fields of the Delivery.
func (Delivery) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		blogID("blog_id"),
		userID("author_id"),
		// The blog's creation time.
		instant("created_at"),
		field.Int64("after_follower").GoType(ident.UserID(0)).Default(0).
			Comment("Followers up to this id are done."),
		// No worker takes the row before this time. It is moved forward to lease the row, and to delay a retry.
		instant("due_at"),
		field.Int("failed_tries").Default(0),
		instantOrZero("scheduled_at"),
	}
}

// Indexes of the Delivery.
func (Delivery) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("due_at").StorageKey("deliveries_due"),
	}
}
