package main

import (
	"context"
	"database/sql"
)

const eventsQuery = `query($after: String) {
	events(first: 100, after: $after, types: [BLOG_LIKED, BLOG_UNLIKED, USER_FOLLOWED, USER_UNFOLLOWED, USER_DELETED]) {
		events { type actor { externalId } user { externalId } blog { externalId } }
		cursor hasMore
	}
}`

// copyEvents brings the app's likes and follows up to date. Webhooks can come twice or out of order, so they only
// prompt this walk through the query "events", which gives each event once and in order.
//
// The first walk only finds the end. The events until then are echoes of what the app itself has sent.
func copyEvents(ctx context.Context, db *sql.DB) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit.

	var cursor sql.NullString // The lock on its row lets one walk run at a time.
	if err := tx.QueryRowContext(ctx, "SELECT position FROM event_cursor FOR UPDATE").Scan(&cursor); err != nil {
		return err
	}
	isFirst := !cursor.Valid
	for hasMore := true; hasMore; {
		var data struct {
			Page struct {
				Events  []event
				Cursor  string
				HasMore bool
			} `json:"events"`
		}
		if err := callFanline(ctx, eventsQuery, object{"after": cursor.String}, &data); err != nil {
			return err
		}
		cursor.String, hasMore = data.Page.Cursor, data.Page.HasMore
		if isFirst {
			continue
		}
		for _, e := range data.Page.Events {
			if err := apply(ctx, tx, e); err != nil {
				return err
			}
		}
	}
	if _, err := tx.ExecContext(ctx, "UPDATE event_cursor SET position = ?", cursor.String); err != nil {
		return err
	}
	return tx.Commit()
}

// apply writes one event to the app's tables, and adds nothing to the table of changes.
// IGNORE passes over a row whose user or review the app has deleted since.
func apply(ctx context.Context, tx *sql.Tx, e event) (err error) {
	actor, user, review := e.Actor.ExternalID, e.User.ExternalID, e.Blog.ExternalID
	switch e.Type {
	case "BLOG_LIKED":
		_, err = tx.ExecContext(ctx, "INSERT IGNORE INTO likes VALUES (?, ?)", actor, review)
	case "BLOG_UNLIKED":
		_, err = tx.ExecContext(ctx, "DELETE FROM likes WHERE user_id = ? AND review_id = ?", actor, review)
	case "USER_FOLLOWED":
		_, err = tx.ExecContext(ctx, "INSERT IGNORE INTO follows VALUES (?, ?)", actor, user)
	case "USER_UNFOLLOWED":
		_, err = tx.ExecContext(ctx, "DELETE FROM follows WHERE user_id = ? AND follow_user_id = ?", actor, user)
	case "USER_DELETED": // Their likes and follows end with them, and make no events of their own.
		if _, err = tx.ExecContext(ctx, "DELETE FROM likes WHERE user_id = ?", user); err == nil {
			_, err = tx.ExecContext(ctx, "DELETE FROM follows WHERE ? IN (user_id, follow_user_id)", user)
		}
	}
	return err
}
