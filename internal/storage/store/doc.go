// Package store holds the transaction and the SQL of each of Fanline's tables.
//
// Writes go through a Tx. It takes locks in a fixed order, keeps counters in step with the rows
// that they count, and commits a record of what it changed to the change log. Every row has an
// owner, a user or a group, which decides the row's lane in the change log, and usually its shard.
//
// # Reading order
//
//  1. store.go and cacheable.go: the Store, and the reads that the node's cache can also answer.
//  2. tx.go and lock.go: a transaction and its locks.
//  3. table.go and tables.go: how tables refer to each other. The rest is driven by these declarations.
//  4. row.go, counters.go and log.go: what happens when a row is added or removed.
//  5. user.go, blog.go, link.go and relation.go: the central tables. Most other files also serve one
//     table each, and can be read when they are needed.
//  6. erase.go, eraser.go and audit.go: the jobs that work on every declared table. batch.go keeps a job
//     to a few lanes at a time.
//  7. shard.go: what a sharded database needs in addition.
//
// sql.go, statement.go, scan.go, candidate.go and ent.go hold helpers for building and running statements.
//
// # Ent or hand-written SQL
//
// Use Ent for a plain insert, update, delete or look-up in one table. Write SQL by hand if:
//
//   - the choice of index, the join order or a locking clause matters;
//   - the statement is on a hot path, where it should be prepared or scanned straight into a domain type;
//   - it computes something, such as an aggregate, a subquery or a CASE;
//   - it is built for any declared table, like Tx.insert, which adds rows whose ids are not needed.
//
// On MySQL, Tx.exec, Tx.insert and Tx.lockAhead only queue their statements, so an error of
// theirs comes from the next query or from the commit. Ent sends its statements at once.
//
// Neither kind of statement updates a counter or the change log by itself. The method that sends
// it also calls Tx.changed, Tx.added or Tx.remove.
package store
