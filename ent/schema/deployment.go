package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// Deployment is the one row of state that all nodes share.
type Deployment struct{ ent.Schema }

// Fields of the Deployment.
func (Deployment) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		field.String("namespace").
			Comment("A random prefix for Redis keys, so that deployments can share a Redis."),
		field.String("secret").Default("").
			Comment("A random text from which the keys for sealed cursors and signed URLs are derived."),
		field.Int64("epoch").Default(0).
			Comment("Stamps every inbox. A new one is drawn at random to discard them all."),
		field.String("recorded_redis").Default("").
			Comment("Identifies the Redis processes that have received every push of this epoch."),
		// The highest idle_cutoff of any user.
		instantOrZero("idle_cutoff"),
		field.Int64("timeline").Default(0).
			Comment("Stamps every set. A new one is drawn at random when the database has gone back in time."),
		field.Int64("unindexed_names").Default(0).
			Comment("Users up to this id may lack their rows in user_names."),
		field.Int64("unindexed_hashtags").Default(0).
			Comment("Blogs up to this id may lack the rows of their hashtags in blog_tags."),
		field.String("restoring").Default("").
			Comment("Identifies the export of a restore that has begun and not finished."),
		field.Int64("fenced_version").Default(0).
			Comment("The last migration after which the older nodes have been shut out and their inboxes discarded."),
	}
}
