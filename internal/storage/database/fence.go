package database

import (
	"context"
	"crypto/rand"
	"fmt"
)

// The numbered migrations only add, so older nodes go on serving while they run. The fence follows the last of them.
// It shuts the older nodes out, and only then may a node of this version read or write. superseded.go is what an
// older node sees of it. The two first releases do not look for it, so the fence renames what their statements name.
//
// A numbered migration must not name anything that the fence adds or renames: it may run before the fence or after it.

// fenceSteps are in the order of how much they take from a node of the second release. Any step may have to wait for
// a long transaction, and that node goes on serving until the last. None rewrites a large table.
var fenceSteps = []schemaStep{
	addInteger("write_log_lanes", "min_version"),
	addInteger("deployments", "fenced_version"),
	// This stops the erasure. It is the only step on a table that an export reads, and so may have to wait for one.
	renameIndex("users", "users_by_followers", "users_by_follower_count", "deleted, follower_count, id"),
	// These stop the workers, the webhook and the backfills. A request names none of them.
	renameColumn("deliveries", "failures", "failed_tries"),
	renameColumn("webhook_messages", "created_at", "event_at"),
	renameColumn("deployments", "names_to_index", "unindexed_names"),
	renameColumn("deployments", "hashtags_to_index", "unindexed_hashtags"),
	// The node can no longer verify Redis or adopt another, and answers from SQL.
	renameColumn("deployments", "redis_identity", "recorded_redis"),
	// Every catch-up names this column, and so does every write that is logged. Each request begins with a catch-up.
	renameColumn("write_log_lanes", "previous_token", "prior_token"),
}

// isFenced reports whether the fence of this program's version is complete.
func (db *DB) isFenced(ctx context.Context) (bool, error) {
	fenced, err := Count(ctx, db.main, "SELECT fenced_version FROM deployments WHERE id = 1")
	if isUnknownName(err) {
		return false, nil
	}
	return int64(fenced) >= db.version, err
}

// fence shuts out the nodes of older versions, and discards the inboxes that they have built and fed.
// Each statement commits by itself and is safe to repeat, and the last one records that all are done.
func (db *DB) fence(ctx context.Context) error {
	if fenced, err := db.isFenced(ctx); err != nil || fenced {
		return err
	}
	if err := db.takeSteps(ctx, fenceSteps); err != nil {
		return fmt.Errorf("shutting out older nodes: %w", err)
	}
	const shutOut = "UPDATE write_log_lanes SET min_version = ? WHERE min_version < ?"
	if _, err := db.main.ExecContext(ctx, shutOut, db.version, db.version); err != nil {
		return fmt.Errorf("shutting out older nodes: %w", err)
	}
	if err := db.scheduleTagBackfill(ctx); err != nil {
		return fmt.Errorf("scheduling the indexing of tags: %w", err)
	}
	const drawSecret = "UPDATE deployments SET secret = ? WHERE id = 1 AND secret = ''"
	if _, err := db.main.ExecContext(ctx, drawSecret, rand.Text()); err != nil {
		return fmt.Errorf("drawing the deployment's secret: %w", err)
	}
	const finish = "UPDATE deployments SET epoch = epoch + 1, fenced_version = ? WHERE id = 1 AND fenced_version < ?"
	if _, err := db.main.ExecContext(ctx, finish, db.version, db.version); err != nil {
		return fmt.Errorf("finishing the fence: %w", err)
	}
	return nil
}

// tagRulesVersion is the first version that finds, folds and stores tags as this program does.
const tagRulesVersion = 11

// scheduleTagBackfill has the tags of every blog checked, if a node with other rules may have stored them.
// No such node can write any more, so the highest id covers all of its blogs.
func (db *DB) scheduleTagBackfill(ctx context.Context) error {
	highest, err := Count(ctx, db.main, "SELECT COALESCE(MAX(id), 0) FROM blogs")
	if err != nil {
		return err
	}
	const update = "UPDATE deployments SET unindexed_hashtags = ? WHERE id = 1 AND fenced_version < ?"
	_, err = db.main.ExecContext(ctx, update, highest, tagRulesVersion)
	return err
}
