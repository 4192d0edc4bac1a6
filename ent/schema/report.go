package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"fanline/internal/ident"
)

// Report is an open complaint about a blog. Settling it deletes the row.
type Report struct{ ent.Schema }

// Fields of the Report.
func (Report) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("id").GoType(ident.ReportID(0)),
		userID("reporter_id"),
		blogID("blog_id"),
		field.Text("reason"),
		instant("created_at"),
	}
}

// Edges of the Report.
func (Report) Edges() []ent.Edge {
	return []ent.Edge{toUser("reporter"), toBlog()}
}

// Indexes of the Report.
func (Report) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("reporter_id", "blog_id").Unique().StorageKey("reports_pair"),
		index.Fields("blog_id").StorageKey("reports_blog"),
	}
}
