package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
)

// The names of the change log's tables must sort after all others, because an SQL dump restores tables in the order of
// their names. Running nodes then notice that the change log was rewound only once the other tables are restored.

// Record is what one transaction did in one lane of the change log.
type Record struct{ ent.Schema }

// Annotations of the Record.
func (Record) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("write_log")}
}

// Fields of the Record.
func (Record) Fields() []ent.Field {
	return []ent.Field{
		// The lane is in the high bits, and the record's number within the lane in the low 48.
		givenID(),
		field.Int("lane"),
		// A random number. It tells this record from one that has the same id after the database was rewound.
		field.Int64("token"),
		field.Int64("previous_token").
			Comment("The token of the lane's record before this one."),
		instant("created_at"),
		field.Text("body").
			Comment("The changes and the events, as JSON."),
	}
}

// Lane holds the number and the token of a lane's last record.
type Lane struct{ ent.Schema }

// Annotations of the Lane.
func (Lane) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("write_log_lanes")}
}

// Fields of the Lane.
func (Lane) Fields() []ent.Field {
	return []ent.Field{
		givenID(),
		field.Int64("number").Default(0),
		field.Int64("token").Default(0),
		field.Int64("prior_token").Default(0).
			Comment("The token of the record before the last."),
		field.Int64("min_version").Default(0).
			Comment("A program whose last migration has a lower number may neither read nor write."),
	}
}

// givenID is an id that the application assigns, with no auto-increment.
func givenID() ent.Field {
	return field.Int64("id").Annotations(entsql.Annotation{Incremental: new(false)})
}
