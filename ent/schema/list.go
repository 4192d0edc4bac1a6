package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// UserList is a private list of users.
type UserList struct{ ent.Schema }

// Fields of the UserList.
func (UserList) Fields() []ent.Field {
	return []ent.Field{
		listID("id"),
		userID("user_id"),
		field.String("name").SchemaType(varchar("100")),
		instant("created_at"),
	}
}

// Indexes of the UserList.
func (UserList) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id").StorageKey("user_lists_user"),
	}
}

// ListMember puts a user on a list. It belongs to the list's owner.
type ListMember struct{ ent.Schema }

// Fields of the ListMember.
func (ListMember) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		listID("list_id"),
		userID("member_id"),
		instant("created_at"),
	}
}

// Indexes of the ListMember.
func (ListMember) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "list_id", "member_id").Unique().StorageKey("list_members_pair"),
		index.Fields("list_id").StorageKey("list_members_list"),
		index.Fields("member_id").StorageKey("list_members_member"),
	}
}
