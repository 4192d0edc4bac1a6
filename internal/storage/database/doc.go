// Package database opens MySQL, Vitess or SQLite, keeps its schema current and runs transactions.
// It hides the ways in which they differ. The SQL on Fanline's own tables is in package store.
//
// To use the package, read database.go, then pool.go, tx.go and write.go, which run statements, and rows.go,
// which scans their results. dialect.go has the SQL that differs between databases, and errors.go classifies failures.
//
// The other files can be read as they are needed:
//   - Opening: url.go and tls.go parse the URL, and catalog.go describes the tables.
//   - Upgrading: migrate.go applies migrations, fence.go then shuts older nodes out, and retired.go drops their
//     indexes. migrate_step.go has the steps of those two, and migrate_wait.go keeps all three from stalling
//     requests. superseded.go stops this program once a newer one has shut it out.
//   - MySQL: server.go makes connections, connection.go follows a fail-over, deadline.go passes deadlines on to
//     the server, and quota.go fits the pool to the server's limit on connections.
//     batch.go lets a transaction send several statements in one round trip.
//   - Stuck writers: lock.go and held.go keep a wait for a row from stalling other writes, and silence.go makes the
//     server release the locks of a frozen node.
//   - Vitess: vitess.go has what its connections do differently, keyspace.go finds its shards and checks its
//     settings, and migrate_vitess.go keeps its time limits from ending a migration.
//   - SQLite: wal.go shrinks its write-ahead log.
//   - Special statements: optional_write.go and prepared.go. On MySQL, prepared_share.go says how many statements
//     a connection may prepare, and prepared_conn.go chooses which.
package database
