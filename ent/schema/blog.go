package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"

	"fanline/internal/domain/ident"
)

// Blog is a post.
type Blog struct{ ent.Schema }

// Fields of the Blog.
func (Blog) Fields() []ent.Field {
	return []ent.Field{
		blogID("id"),
		userID("author_id"),
		field.String("title").Optional().Nillable(),
		field.Text("content"),
		field.Strings("image_urls").Optional(),
		media(),
		metadata(),
		field.Strings("tags").Optional().
			Comment("The tags as they were given. blog_tags has them as they are compared."),
		instant("created_at"),
		field.Int("day").
			Comment("The UTC day of created_at. It lets an index hold each day's blogs in order of likes."),
		instantOrZero("edited_at"),
		field.Int("like_count").Default(0),
		field.Int("comment_count").Default(0).
			Comment("Comments and replies that are neither deleted nor taken down."),
		field.Int("repost_count").Default(0),
		field.Int64("quote_of_id").GoType(ident.BlogID(0)).Default(0),
		mentions(),
		optionalText("poll", "A domain.Poll as JSON."),
		optionalText("reaction_tally", "How many of its likes have each name, as JSON. Plain likes are left out."),
		optionalText("vote_tally", "How many votes each option has, and how many users have voted, as JSON."),
		field.Bool("taken_down").Default(false),
		optionalText("take_down_reason", "What a moderator tells the author."),
		field.Int("audience").Default(0).
			Comment("A domain.Audience."),
		field.Bool("unlisted").Default(false).
			Comment("True if the audience is nobody. It lets an index hold those blogs apart from the others."),
		field.Int("commenters").Default(0).
			Comment("A domain.Commenters."),
		field.Text("group_ids").Optional().Nillable().
			Comment("The ids of its groups, as JSON. They decide who reads it; group_entries only lists it."),
		field.Bool("confined").Default(false),
		field.Bool("searchable").Default(false).
			Comment("True while search_terms is current for this blog."),
		field.String("idempotency_key").SchemaType(exact).Optional().Nillable(),
		field.String("import_id").SchemaType(exact).Optional().Nillable().Unique().
			Comment("The external id, from an import or an upsert."),
	}
}

// Edges of the Blog.
func (Blog) Edges() []ent.Edge {
	return []ent.Edge{toUser("author")}
}

// Indexes of the Blog.
func (Blog) Indexes() []ent.Index {
	return []ent.Index{
		// An author's outbox has an index for each direction, because MySQL is slow at reading many short ranges
		// against an index's order: four times as slow on an ascending index, and with a sort on a descending one.
		// The two flags come before the time, so that reading an outbox never scans blogs that it leaves out.
		index.Fields("author_id", "taken_down", "unlisted", "created_at", "id").StorageKey("blogs_outbox_oldest"),
		index.Fields("author_id", "taken_down", "unlisted", "created_at", "id").StorageKey("blogs_outbox_newest").
			Annotations(entsql.DescColumns("created_at", "id")),
		index.Fields("author_id", "idempotency_key").Unique().StorageKey("blogs_idempotency"),
		index.Fields("day", "like_count", "id").StorageKey("blogs_hot"),
		index.Fields("taken_down", "like_count", "id").StorageKey("blogs_best"),
		index.Fields("searchable", "id").StorageKey("blogs_searchable"),
	}
}
