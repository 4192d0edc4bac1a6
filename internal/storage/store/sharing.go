package store

import (
	"context"
	"fmt"

	"fanline/ent/groupentry"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file changes a blog's audience and its groups. The blog's own row decides who may read it.
// Its rows in group_entries, which belong to the groups, only put it into their lists.

// groupsJSON returns the value of the column group_ids, which is NULL for a blog in no group.
func groupsJSON(ids []ident.GroupID) *string { return jsonIf(len(ids) > 0, ids) }

// SetSharing changes who may read a locked blog and comment on it.
// Each group that it gains must be locked, and so must its author if the audience changes.
func (tx *Tx) SetSharing(ctx context.Context, b *domain.Blog, sharing domain.Sharing) error {
	before, rowBefore, hashtagsBefore := b.Sharing, rowOfBlog(b), tx.countedHashtags(b)
	b.Sharing = sharing
	update := tx.updateBlog(b).
		SetAudience(int(sharing.Audience)).
		SetUnlisted(sharing.IsUnlisted()).
		SetCommenters(int(sharing.Commenters)).
		SetNillableGroupIds(groupsJSON(sharing.Groups))
	if len(sharing.Groups) == 0 {
		update.ClearGroupIds()
	}
	if err := update.Exec(ctx); err != nil {
		return fmt.Errorf("changing who may read a blog: %w", err)
	}
	if err := tx.removeGroupEntries(ctx, b.ID, lists.Without(before.Groups, sharing.Groups)); err != nil {
		return err
	}
	gained := func(*domain.Blog) []ident.GroupID { return lists.Without(sharing.Groups, before.Groups) }
	if err := tx.addGroupEntries(ctx, []*domain.Blog{b}, gained); err != nil {
		return err
	}
	if err := tx.updateHashtagUses(ctx, b, hashtagsBefore); err != nil {
		return err
	}
	if before.IsUnlisted() != sharing.IsUnlisted() {
		if err := tx.replaceTags(ctx, b); err != nil {
			return err
		}
	}
	return tx.moveBetweenOutboxes(ctx, b, rowBefore)
}

func (tx *Tx) addGroupEntries(
	ctx context.Context, blogs []*domain.Blog, groupsOf func(*domain.Blog) []ident.GroupID,
) error {
	var rows [][]any
	for _, b := range blogs {
		for _, group := range groupsOf(b) {
			rows = append(rows, []any{group, b.ID, b.CreatedAt})
			tx.changed(GroupOutboxes, groupOwner(group), 0)
		}
	}
	return tx.insert(ctx, groupEntriesTable.Name, "group_id, blog_id, created_at", rows)
}

// removeGroupEntries deletes a blog's entries, except those that record its removal by an admin.
// It does not read them first, since on shards a read could miss one whose write has only just released the blog.
func (tx *Tx) removeGroupEntries(ctx context.Context, blog ident.BlogID, groups []ident.GroupID) error {
	for _, group := range lists.SortedDistinct(groups) {
		tx.changed(GroupOutboxes, groupOwner(group), 0)
		const remove = "DELETE FROM group_entries WHERE group_id = ? AND blog_id = ? AND removed = FALSE"
		if err := tx.exec(ctx, remove, group, blog); err != nil {
			return fmt.Errorf("taking a blog out of a group: %w", err)
		}
	}
	return nil
}

// RemoveFromGroup takes a locked blog out of a locked group for good.
func (tx *Tx) RemoveFromGroup(ctx context.Context, b *domain.Blog, group ident.GroupID) error {
	err := tx.ent.GroupEntry.Update().
		Where(groupentry.GroupID(group), groupentry.BlogID(b.ID)).
		SetRemoved(true).
		Exec(ctx)
	if err != nil {
		return fmt.Errorf("removing a blog from a group: %w", err)
	}
	rest := b.Sharing
	rest.Groups = lists.Without(b.Groups, []ident.GroupID{group})
	return tx.SetSharing(ctx, b, rest)
}

// GroupsThatRemoved returns those of some locked groups from which RemoveFromGroup has taken a blog.
func (tx *Tx) GroupsThatRemoved(
	ctx context.Context, blog ident.BlogID, groups []ident.GroupID,
) ([]ident.GroupID, error) {
	if len(groups) == 0 {
		return nil, nil
	}
	query := "SELECT group_id FROM " + tx.db.Index("group_entries", "group_entries_pair") +
		" WHERE blog_id = ? AND removed AND group_id IN " + database.List(groups)
	removed, err := database.Column[ident.GroupID](ctx, tx.conn, query, blog)
	if err != nil {
		return nil, fmt.Errorf("finding the groups that removed a blog: %w", err)
	}
	return removed, nil
}
