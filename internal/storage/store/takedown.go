package store

import (
	"context"
	"fmt"

	"fanline/internal/domain"
)

// SetTakeDownReason changes the reason of a locked blog. An empty one clears it.
func (tx *Tx) SetTakeDownReason(ctx context.Context, b *domain.Blog, reason string) error {
	return tx.setTakeDownReason(ctx, Blogs, rowOfBlog(b), &b.TakeDownReason, reason)
}

// SetCommentTakeDownReason is SetTakeDownReason for a locked comment.
func (tx *Tx) SetCommentTakeDownReason(ctx context.Context, c *domain.Comment, reason string) error {
	return tx.setTakeDownReason(ctx, Comments, rowOfComment(c), &c.TakeDownReason, reason)
}

func (tx *Tx) setTakeDownReason(ctx context.Context, kind Kind, r row, field *string, reason string) error {
	if *field == reason {
		return nil
	}
	*field = reason
	tx.changed(kind, r.owner, r.id)
	update := "UPDATE " + string(kind) + " SET take_down_reason = ? WHERE id = ?"
	if err := tx.exec(ctx, update, domain.NilIfEmpty(reason), r.id); err != nil {
		return fmt.Errorf("changing the reason for a take-down: %w", err)
	}
	return nil
}
