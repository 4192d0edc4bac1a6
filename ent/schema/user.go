package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// User is an account.
type User struct{ ent.Schema }

// Fields of the User.
func (User) Fields() []ent.Field {
	return []ent.Field{
		userID("id"),
		field.String("handle").SchemaType(varchar("32")),
		field.String("handle_key").SchemaType(exact).Unique().
			Comment("The handle in lower case."),
		field.String("display_name").SchemaType(varchar("64")),
		field.Text("avatar_url").Optional().Nillable(),
		field.Text("bio").Optional().Nillable(),
		metadata(),
		field.Bool("claims_spent").Default(false).
			Comment("Once this is set, no JWT's claims fill the profile."),
		field.Bool("only_from_jwt").Default(false).
			Comment("The profile has only what a JWT gave, so an import may fill in the rest."),
		field.String("external_id").SchemaType(exact).Optional().Nillable().Unique(),
		field.String("password_hash").Optional().Nillable().Sensitive(),
		field.Bool("is_moderator").Default(false),
		field.Bool("is_private").Default(false),
		instantOrZero("suspended_at"),
		// The user is suspended while the clock is before this time. Nothing clears it when it has passed.
		instantOrZero("suspended_until"),
		field.Text("suspension_reason").Optional().Nillable(),
		instant("created_at"),
		field.Bool("deleted").Default(false).
			Comment("A deleted user is invisible, and stays only until their rows are erased."),
		field.Int("follower_count").Default(0),
		field.Int("following_count").Default(0),
		field.Int("request_count").Default(0).
			Comment("The follow requests that the user has sent."),
		field.Int("requester_count").Default(0).
			Comment("The follow requests that wait for the user."),
		field.Int("blog_count").Default(0).
			Comment("Blogs that are neither taken down nor unlisted."),
		field.Int("unlisted_count").Default(0).
			Comment("Unlisted blogs that are not taken down."),
		field.Int("membership_count").Default(0).
			Comment("Memberships, less the bans."),
		field.Int("followed_tag_count").Default(0),
		field.Int("muted_word_count").Default(0),
		field.Int("repost_mute_count").Default(0),
		field.Int("notification_mute_count").Default(0),
		optionalText("muted_kinds", "The kinds of notification that the user has turned off, as JSON."),
		optionalText("pins", "The ids of the pinned blogs, latest first, as JSON. Some may have been deleted."),
		field.Int64("following_version").Default(0).
			Comment("Stamps the set of followees and the inbox. Raising it discards both."),
		field.Int64("followers_version").Default(0).
			Comment("Stamps the set of followers."),
		// No blog by the user is newer than this. Deleting one does not lower it.
		instantOrZero("newest_blog_at"),
		field.Int("repost_count").Default(0),
		instantOrZero("newest_repost_at"),
		// When the user last read their feed, roughly.
		instantOrZero("feed_read_at"),
		// Followers whose feed_read_at is earlier than this may be missing this user's blogs from their inbox.
		instantOrZero("idle_cutoff"),
	}
}

// Indexes of the User.
func (User) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("deleted", "follower_count", "id").StorageKey("users_by_follower_count"),
		index.Fields("suspended_at", "id", "suspended_until").StorageKey("users_suspended"),
		index.Fields("is_private", "requester_count").StorageKey("users_requested"),
	}
}
