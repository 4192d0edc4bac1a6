package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Webhook holds, for one URL, the position in the change log up to which webhook jobs have been queued.
type Webhook struct{ ent.Schema }

// Fields of the Webhook.
func (Webhook) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		field.String("url_hash").SchemaType(exact).Unique().
			Comment("SHA-256 of the URL, in hex, since a URL may hold a secret."),
		field.Text("place").
			Comment("The place in the log up to which events have been queued."),
	}
}

// WebhookMessage is a webhook job: an event that its receiver has not accepted yet.
type WebhookMessage struct{ ent.Schema }

// Fields of the WebhookMessage.
func (WebhookMessage) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		field.String("url_hash").SchemaType(exact),
		field.String("event").
			Comment("The event's id."),
		field.Text("body"),
		instant("event_at"),
		// No node takes the row before this time. It is moved forward to lease the row, and to delay a retry.
		instantOrZero("due_at"),
		field.Int("failures").Default(0),
	}
}

// Indexes of the WebhookMessage.
func (WebhookMessage) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("url_hash", "due_at", "id").StorageKey("webhook_messages_due"),
		index.Fields("event_at").StorageKey("webhook_messages_age"),
	}
}
