package database

import (
	"cmp"
	"context"
	"fmt"
)

// Each lane of the change log holds the oldest version that may serve, which the fence raises. Every catch-up reads
// the lanes and every logged write updates one, so both check it without a statement of their own. A process that
// has found itself too old sends no statement ever again, which also stops the writes that are not logged.

// ErrSuperseded means that a newer version has upgraded the database, and that only its nodes may use it.
var ErrSuperseded = fmt.Errorf("a newer version of fanline has taken the database over, so stop this one; %w",
	ErrUnavailable)

// Version returns the number of this program's last migration.
func (db *DB) Version() int64 { return db.version }

// MayServe is a condition that a row of write_log_lanes meets unless this program is too old.
func (db *DB) MayServe() string { return db.mayServe }

// CheckVersion returns ErrSuperseded if this program is too old. It is for a caller to whom MayServe may have said so.
func (db *DB) CheckVersion(ctx context.Context) error {
	oldest, err := Count(ctx, db.Reserved, "SELECT COALESCE(MAX(min_version), 0) FROM write_log_lanes")
	if err != nil {
		return err
	}
	if int64(oldest) > db.version {
		db.superseded.Store(true)
		return ErrSuperseded
	}
	return nil
}

// explainNull returns ErrSuperseded for a write that a lane has refused, and any other error as it is.
// A write cannot wait for the answer to a check, so it sets the lane's number to NULL unless MayServe holds.
func (db *DB) explainNull(ctx context.Context, err error) error {
	if isNullRefused(err) {
		return cmp.Or(db.CheckVersion(ctx), err)
	}
	return err
}
