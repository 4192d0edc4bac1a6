package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/index"
)

// Comment is a comment on a blog, or a reply under one.
type Comment struct{ ent.Schema }

// Fields of the Comment.
func (Comment) Fields() []ent.Field {
	return []ent.Field{
		commentID("id"),
		// The blog's author.
		userID("host_id"),
		blogID("blog_id"),
		// These two are zero for a top-level comment.
		commentID("parent_id"),
		commentID("reply_to_id"),
		// Zero once the comment is deleted.
		userID("author_id"),
		field.Text("content"),
		mentions(),
		instant("created_at"),
		instantOrZero("edited_at"),
		field.Int("reply_count").Default(0).
			Comment("Replies that are neither deleted nor taken down."),
		field.Int("like_count").Default(0),
		field.Bool("taken_down").Default(false),
		optionalText("take_down_reason", "What a moderator tells the author."),
		field.Bool("deleted").Default(false).
			Comment("A deleted comment has no author and no text. It stays for as long as it has replies."),
		field.Bool("erasing").Default(false).
			Comment("The erasure has yet to look at this deleted comment."),
		field.String("idempotency_key").SchemaType(exact).Optional().Nillable(),
		field.String("import_id").SchemaType(exact).Optional().Nillable().Unique(),
	}
}

// Indexes of the Comment.
func (Comment) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("blog_id", "parent_id", "created_at", "id").StorageKey("comments_thread"),
		index.Fields("parent_id").StorageKey("comments_parent"),
		index.Fields("author_id", "idempotency_key").Unique().StorageKey("comments_idempotency"),
		index.Fields("author_id", "created_at", "id").StorageKey("comments_by_author"),
		index.Fields("erasing").StorageKey("comments_erasing"),
	}
}

// CommentLike says that a user likes a comment.
type CommentLike struct{ ent.Schema }

// Fields of the CommentLike.
func (CommentLike) Fields() []ent.Field {
	return []ent.Field{
		rowID(),
		userID("user_id"),
		commentID("comment_id"),
		instant("created_at"),
	}
}

// Indexes of the CommentLike.
func (CommentLike) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("user_id", "comment_id").Unique().StorageKey("comment_likes_pair"),
		index.Fields("comment_id").StorageKey("comment_likes_comment"),
	}
}
