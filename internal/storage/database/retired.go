package database

import (
	"context"
	"log/slog"
	"time"
)

// retiredIndexes are those that older nodes name in their queries and this version does not. No migration may drop
// them, since those nodes serve until the fence.
var retiredIndexes = []schemaStep{
	dropIndex("blogs", "blogs_oldest"),
	dropIndex("blogs", "blogs_newest"),
}

// dropPause is long because each try that meets an open transaction holds up the table's queries for a second.
const dropPause = time.Minute

// DropRetiredIndexes returns when the retired indexes are gone, or ctx has ended.
// A node calls it once it serves, so that this adds nothing to the time in which no node does.
func (db *DB) DropRetiredIndexes(ctx context.Context, log *slog.Logger) {
	for {
		err := db.takeSteps(ctx, retiredIndexes)
		if err == nil || ctx.Err() != nil {
			return
		}
		log.WarnContext(ctx, "cannot drop the indexes that only older versions use", "error", err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(dropPause):
		}
	}
}
