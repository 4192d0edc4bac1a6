package store

import (
	"context"
	"errors"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"fanline/ent"
	"fanline/internal/storage/database"
)

// EntClient returns an Ent client on a pool or a transaction. Its writes leave no record
// in the change log, so outside this package it is only for tests and benchmarks.
func EntClient(db *database.DB, conn database.Conn) *ent.Client {
	driver := entDriver{Conn: entsql.Conn{ExecQuerier: conn}, dialect: dialect.SQLite}
	if db.IsMySQL() {
		driver.dialect = dialect.MySQL
	}
	return ent.NewClient(ent.Driver(driver))
}

// entDriver lets Ent send statements. Its Close and Tx do nothing, because
// package database manages the connections and the transactions.
type entDriver struct {
	entsql.Conn
	dialect string
}

func (d entDriver) Dialect() string                        { return d.dialect }
func (d entDriver) Close() error                           { return nil }
func (d entDriver) Tx(context.Context) (dialect.Tx, error) { return dialect.NopTx(d), nil }

// preparedEnt is like tx.ent, but prepares its statements. It is for frequent inserts of a single row.
func (tx *Tx) preparedEnt() *ent.Client { return EntClient(tx.db, tx.preparedConn) }

// IsDuplicate reports whether a write failed because a unique value is taken, or a handle is on hold.
func IsDuplicate(err error) bool {
	return ent.IsConstraintError(err) || errors.Is(err, errHandleHeld) || errors.Is(err, errBarredMeanwhile)
}
