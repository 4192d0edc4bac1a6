package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// MutedWord keeps the blogs that have a word or a phrase out of a user's lists.
type MutedWord struct{ ent.Schema }

// Fields of the MutedWord.
func (MutedWord) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		field.String("word").SchemaType(varchar("100")).
			Comment("As it was given. Its compared form is not stored, so the rules of comparing can change."),
		instant("created_at"),
	}
}

// Indexes of the MutedWord.
func (MutedWord) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id").StorageKey("muted_words_user"),
	}
}
