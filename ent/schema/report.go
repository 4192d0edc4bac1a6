package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"fanline/internal/domain/ident"
)

// Report is a complaint about a blog, a comment, a user or a group. It outlives them, so its references may name rows
// that are gone.
type Report struct{ ent.Schema }

// Fields of the Report.
func (Report) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("id").GoType(ident.ReportID(0)),
		userID("reporter_id"),
		// Zero for a report on a user or a group.
		blogID("blog_id"),
		field.Text("reason"),
		instant("created_at"),
		field.String("kind").SchemaType(varchar("32")).Default("BLOG"),
		field.Int64("user_id").GoType(ident.UserID(0)).Default(0).
			Comment("The one reported, or the author of what was. Zero for a report on a group."),
		field.Int64("comment_id").GoType(ident.CommentID(0)).Default(0),
		field.Int64("group_id").GoType(ident.GroupID(0)).Default(0),

		// The evidence: a snapshot of what was reported.
		field.String("handle").SchemaType(varchar("32")).Default(""),
		field.String("title").Optional().Nillable(),
		field.Text("content").Optional(),
		field.Strings("image_urls").Optional(),
		media(),
		metadata(),
		optionalText("poll", "A domain.Poll as JSON."),

		// These are zero while the report is open.
		field.String("outcome").SchemaType(varchar("32")).Default(""),
		instantOrZero("settled_at"),
		field.Int64("settler_id").GoType(ident.UserID(0)).Default(0),
	}
}

// Indexes of the Report.
func (Report) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("settled_at", "id").StorageKey("reports_queue"),
		index.Fields("user_id", "blog_id", "comment_id", "settled_at", "reporter_id").StorageKey("reports_subject"),
	}
}
