package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Notification is an item in a user's list of notifications. It may group the acts of several users.
type Notification struct{ ent.Schema }

// Fields of the Notification.
func (Notification) Fields() []ent.Field {
	return []ent.Field{
		notificationID("id"),
		userID("user_id"),
		field.String("kind").SchemaType(varchar("32")),
		field.String("group_key").SchemaType(exact).
			Comment("What all the acts of this entry have in common."),
		// These two are zero where the kind has none.
		blogID("blog_id"),
		commentID("comment_id"),
		field.Int64("position").
			Comment("The position of the latest actor."),
		instant("updated_at"),
	}
}

// Indexes of the Notification.
func (Notification) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "group_key").Unique().StorageKey("notifications_group"),
		index.Fields("user_id", "position").StorageKey("notifications_list"),
		index.Fields("user_id", "kind", "position").StorageKey("notifications_by_kind"),
		index.Fields("blog_id").StorageKey("notifications_blog"),
		index.Fields("comment_id").StorageKey("notifications_comment"),
		index.Fields("updated_at").StorageKey("notifications_age"),
	}
}

// NotificationActor is one of the users whose acts a notification groups. The row stays when the act
// is undone, so that doing it again notifies nobody.
type NotificationActor struct{ ent.Schema }

// Fields of the NotificationActor.
func (NotificationActor) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		// The one who is notified.
		userID("user_id"),
		notificationID("notification_id"),
		userID("actor_id"),
		field.Int64("position"),
	}
}

// Indexes of the NotificationActor.
func (NotificationActor) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("notification_id", "position", "actor_id").StorageKey("notification_actors_list"),
		index.Fields("actor_id", "notification_id").Unique().StorageKey("notification_actors_pair"),
	}
}

// Mailbox numbers a user's notifications and records how far they have read. It is separate from the user's row, so
// that a like neither locks the author nor invalidates the author's cache entry on every node.
type Mailbox struct{ ent.Schema }

// Fields of the Mailbox.
func (Mailbox) Fields() []ent.Field {
	return []ent.Field{
		// The same as user_id.
		givenID(),
		userID("user_id"),
		field.Int64("last_position"),
		field.Int64("read_position").Default(0).
			Comment("Entries up to this position are read."),
		optionalText("kind_marks", "The same for each kind whose own mark is further on, as JSON."),
	}
}

// Indexes of the Mailbox.
func (Mailbox) Indexes() []ent.Index {
	return []ent.Index{index.Fields("user_id").StorageKey("mailboxes_user")}
}

// NotificationMute says that a user wants no notifications about a blog.
type NotificationMute struct{ ent.Schema }

// Fields of the NotificationMute.
func (NotificationMute) Fields() []ent.Field {
	return []ent.Field{rowID(), userID("user_id"), blogID("blog_id"), instant("created_at")}
}

// Indexes of the NotificationMute.
func (NotificationMute) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "blog_id").Unique().StorageKey("notification_mutes_pair"),
		index.Fields("blog_id").StorageKey("notification_mutes_blog"),
	}
}
