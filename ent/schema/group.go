package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/dialect/entsql"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Group is a set of users with a list of blogs.
type Group struct{ ent.Schema }

// Annotations of the Group. MySQL reserves the word "groups".
func (Group) Annotations() []schema.Annotation {
	return []schema.Annotation{entsql.Table("user_groups")}
}

// Fields of the Group.
func (Group) Fields() []ent.Field {
	return []ent.Field{
		groupID("id"),
		// Zero for a group that the backend created, and once the group is deleted.
		userID("creator_id"),
		field.String("name").SchemaType(varchar("100")),
		field.Text("description").Optional().Nillable(),
		field.Text("avatar_url").Optional().Nillable(),
		metadata(),
		field.Bool("is_private").Default(false),
		instant("created_at"),
		field.Int("member_count").Default(0),
		field.Int("request_count").Default(0),
		field.Bool("deleted").Default(false).
			Comment("A deleted group has no text. Its row stays, since blogs may still hold its id."),
		field.Bool("erasing").Default(false).
			Comment("The erasure has yet to remove the rows that refer to this deleted group."),
		field.String("idempotency_key").SchemaType(exact).Optional().Nillable(),
		field.String("external_id").SchemaType(exact).Optional().Nillable().Unique(),
	}
}

// Indexes of the Group.
func (Group) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("creator_id", "idempotency_key").Unique().StorageKey("user_groups_idempotency"),
		index.Fields("erasing").StorageKey("user_groups_erasing"),
	}
}

// GroupName is one of the search terms of a group's name.
type GroupName struct{ ent.Schema }

// Fields of the GroupName.
func (GroupName) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		groupID("group_id"),
		field.String("term").SchemaType(exact),
		field.Int("shared_bytes").
			Comment("How much of the term's start it has in common with the group's term before it."),
	}
}

// Indexes of the GroupName.
func (GroupName) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("term", "group_id", "shared_bytes").StorageKey("group_names_search"),
		index.Fields("group_id").StorageKey("group_names_group"),
	}
}

// Membership is a user's role in a group. A request to join and a ban are roles too.
type Membership struct{ ent.Schema }

// Fields of the Membership.
func (Membership) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		groupID("group_id"),
		field.String("role").SchemaType(varchar("16")),
		instant("created_at"),
	}
}

// Indexes of the Membership.
func (Membership) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "group_id").Unique().StorageKey("memberships_pair"),
		index.Fields("user_id", "role", "created_at", "id", "group_id").StorageKey("memberships_of_user"),
		index.Fields("group_id", "role", "created_at", "id", "user_id").StorageKey("memberships_list"),
	}
}

// GroupEntry lists a blog in a group.
type GroupEntry struct{ ent.Schema }

// Fields of the GroupEntry.
func (GroupEntry) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		groupID("group_id"),
		blogID("blog_id"),
		// The blog's creation time.
		instant("created_at"),
		field.Bool("removed").Default(false).
			Comment("An admin took the blog out. The row stays, so that its author cannot put it back."),
	}
}

// Indexes of the GroupEntry.
func (GroupEntry) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("blog_id", "group_id").Unique().StorageKey("group_entries_pair"),
		// One for each direction, as for blogs.
		index.Fields("group_id", "removed", "created_at", "blog_id").StorageKey("group_entries_oldest"),
		index.Fields("group_id", "removed", "created_at", "blog_id").StorageKey("group_entries_newest").
			Annotations(entsql.DescColumns("created_at", "blog_id")),
	}
}
