package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// Tombstone keeps older JWTs from bringing a deleted account back.
type Tombstone struct{ ent.Schema }

// Fields of the Tombstone.
func (Tombstone) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		field.String("subject_hash").SchemaType(exact).Unique().
			Comment("SHA-256 of the external id, in hex."),
		instant("deleted_at"),
	}
}
