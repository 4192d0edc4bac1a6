package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Session is a password login.
type Session struct{ ent.Schema }

// Fields of the Session.
func (Session) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		field.String("token_hash").SchemaType(exact).Unique().Sensitive().
			Comment("SHA-256 of the token, in hex."),
		instant("used_at"),
	}
}

// Edges of the Session.
func (Session) Edges() []ent.Edge {
	return []ent.Edge{toUser("user")}
}

// Indexes of the Session.
func (Session) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id").StorageKey("sessions_user"),
		index.Fields("used_at").StorageKey("sessions_expiry"),
	}
}
