// Package schema describes Fanline's tables to Ent, one file a table or group of tables. columns.go has the column
// types that they share. The SQL in migrations/ must match these descriptions.
//
// Edges have no foreign keys behind them. Instead, every write locks the rows that it refers to, and the erasure
// removes the rows that refer to a deleted one in batches, which ON DELETE CASCADE cannot do.
// internal/storage/store/tables.go declares each reference.
package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/schema/edge"
	"entgo.io/ent/schema/field"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// exact is a column type that compares byte for byte. MySQL's text collations
// ignore trailing spaces.
var exact = map[string]string{dialect.MySQL: "varbinary(255)"}

func varchar(size string) map[string]string {
	return map[string]string{dialect.MySQL: "varchar(" + size + ")"}
}

func rowID() ent.Field { return field.Int64("id") }

func userID(name string) ent.Field { return field.Int64(name).GoType(ident.UserID(0)) }

func blogID(name string) ent.Field { return field.Int64(name).GoType(ident.BlogID(0)) }

func commentID(name string) ent.Field { return field.Int64(name).GoType(ident.CommentID(0)) }

func notificationID(name string) ent.Field { return field.Int64(name).GoType(ident.NotificationID(0)) }

func groupID(name string) ent.Field { return field.Int64(name).GoType(ident.GroupID(0)) }

func listID(name string) ent.Field { return field.Int64(name).GoType(ident.ListID(0)) }

// optionalText is a text that is NULL while there is none.
func optionalText(name, comment string) ent.Field {
	return field.Text(name).Optional().Nillable().Comment(comment)
}

// mentions is a domain.Mentions as JSON.
func mentions() ent.Field { return field.Text("mentions").Optional().Nillable() }

// media is a list of domain.Medium as JSON. It is NULL if image_urls says all that there is to say.
func media() ent.Field { return field.Text("media").Optional().Nillable() }

// instant is a time, in milliseconds since the Unix epoch.
func instant(name string) ent.Field { return field.Int64(name).GoType(clock.Millis(0)) }

// instantOrZero is an instant that defaults to zero, which means "never".
func instantOrZero(name string) ent.Field {
	return field.Int64(name).GoType(clock.Millis(0)).Default(0)
}

// metadata is a JSON object kept as text, since MySQL's json type would round long numbers.
func metadata() ent.Field { return field.Text("metadata").Optional().Nillable() }

func toUser(name string) ent.Edge {
	return edge.To(name, User.Type).Field(name + "_id").Unique().Required()
}

func toBlog() ent.Edge { return edge.To("blog", Blog.Type).Field("blog_id").Unique().Required() }
