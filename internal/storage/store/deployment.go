package store

import (
	"context"
	"crypto/hkdf"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"strings"

	"fanline/ent"
	"fanline/ent/deployment"
	"fanline/internal/domain/clock"
	"fanline/internal/storage/database"
)

// Changes to the deployment's row need no record in the change log, because every catch-up reads the row again.

// deploymentID is the id of the table's only row.
const deploymentID = 1

// Stamps are the values of the deployment that every read of Redis is checked against.
type Stamps struct {
	// Epoch is part of the stamp of every inbox. Changing it invalidates them all.
	Epoch int64
	// Timeline does the same for the sets of followers and followees.
	Timeline int64
	// IdleCutoff is the highest idle cutoff of any author.
	IdleCutoff clock.Millis
}

// Deployment is the one row of state that all nodes share.
type Deployment struct {
	Stamps
	// Namespace is a random prefix for Redis keys, so that deployments can share a Redis.
	Namespace string
	Redis     RecordedRedis
	// Restoring is the fingerprint of an export whose restore has begun and not finished, or else empty.
	Restoring string
}

// RecordedRedis says which Redis has the inboxes. It is stored as one text, so that one comparison covers both fields.
type RecordedRedis struct {
	// Identity names the Redis processes that have received every push of this epoch. It is empty if there are none.
	Identity string
	// Challenge is set by a node that does not use that Redis, and cleared by one that does.
	Challenge string
}

func (r *RecordedRedis) text() string { return strings.TrimSpace(r.Identity + " " + r.Challenge) }

// Scan implements sql.Scanner.
func (r *RecordedRedis) Scan(value any) error {
	var text sql.NullString
	if err := text.Scan(value); err != nil {
		return err
	}
	r.Identity, r.Challenge, _ = strings.Cut(text.String, " ")
	return nil
}

const selectDeployment = "SELECT epoch, timeline, idle_cutoff, namespace, recorded_redis, restoring" +
	" FROM deployments WHERE id = 1"

func deploymentFields(d *Deployment) []any {
	return []any{&d.Epoch, &d.Timeline, &d.IdleCutoff, &d.Namespace, &d.Redis, &d.Restoring}
}

// oneDeployment takes the outcome of selectDeployment.
func oneDeployment(rows []Deployment, err error) (Deployment, error) {
	if err != nil {
		return Deployment{}, fmt.Errorf("reading the deployment: %w", err)
	}
	if len(rows) == 0 {
		return Deployment{}, fmt.Errorf("reading the deployment: %w", sql.ErrNoRows)
	}
	return rows[0], nil
}

// updateDeployment starts an update of the deployment. It names the id so that Vitess touches only that row's shard.
func (q queries) updateDeployment() *ent.DeploymentUpdate {
	return q.ent.Deployment.Update().Where(deployment.ID(deploymentID))
}

// Deployment reads the deployment. It uses a reserved connection.
func (s *Store) Deployment(ctx context.Context) (Deployment, error) {
	return oneDeployment(database.Select(ctx, s.reserved.conn, deploymentFields, selectDeployment))
}

// Key returns 32 secret bytes for one purpose. All the nodes of a deployment get the same ones.
func (s *Store) Key(ctx context.Context, purpose string) ([]byte, error) {
	query := s.ent.Deployment.Query().Where(deployment.ID(deploymentID))
	secret, err := query.Select(deployment.FieldSecret).String(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the deployment's secret: %w", err)
	}
	return hkdf.Key(sha256.New, []byte(secret), nil, purpose, sha256.Size)
}

// DeploymentLock says how a transaction locks the deployment.
type DeploymentLock int

// Any number of transactions may hold a Shared lock. The zero value is no lock.
const (
	Shared DeploymentLock = iota + 1
	Exclusive
)

// LockDeployment locks the deployment, and reads it into tx.Deployment.
func (tx *Tx) LockDeployment(ctx context.Context, how DeploymentLock) error {
	if err := tx.advanceTo(deploymentStage); err != nil {
		return err
	}
	clause := tx.db.ForUpdate()
	if how == Shared {
		clause = tx.db.ForShare()
	}
	locked, err := oneDeployment(database.SelectLocking(ctx, tx.sqlTx, deploymentFields, database.LockingQuery{
		Statement: database.Statement{Text: selectDeployment + clause},
		Locks:     []database.Lock{{Table: deployment.Table, ID: deploymentID, Shared: how == Shared}},
	}))
	if err != nil {
		return err
	}
	tx.Deployment = locked
	return nil
}

// RaiseEpoch discards every inbox. It locks the deployment, so it comes before a transaction's other locks.
// Vitess commits first on the shard that was touched first, so no other change is visible before the new epoch.
func (tx *Tx) RaiseEpoch(ctx context.Context) error {
	if err := tx.LockDeployment(ctx, Exclusive); err != nil {
		return err
	}
	return tx.updateDeployment().AddEpoch(1).Exec(ctx)
}

// AdoptRedis raises the epoch, and records which Redis will hold its inboxes. It uses a reserved connection.
func (s *Store) AdoptRedis(ctx context.Context, identity string) error {
	return s.reserved.updateDeployment().AddEpoch(1).SetRecordedRedis(identity).Exec(ctx)
}

// TakeOverRedis is AdoptRedis, provided that the deployment still records what the caller saw.
// It reports whether it did.
func (s *Store) TakeOverRedis(ctx context.Context, seen RecordedRedis, identity string) (bool, error) {
	updated, err := s.updateIfRecorded(seen).AddEpoch(1).SetRecordedRedis(identity).Save(ctx)
	if err != nil {
		return false, fmt.Errorf("recording another Redis: %w", err)
	}
	return updated > 0, nil
}

// SetRedisChallenge replaces the challenge, provided that the deployment still records what the caller saw.
func (s *Store) SetRedisChallenge(ctx context.Context, seen RecordedRedis, challenge string) error {
	next := RecordedRedis{Identity: seen.Identity, Challenge: challenge}
	return s.updateIfRecorded(seen).SetRecordedRedis(next.text()).Exec(ctx)
}

// updateIfRecorded uses the pool. The update may wait for a lock, and must not keep catch-ups from their connections.
func (s *Store) updateIfRecorded(seen RecordedRedis) *ent.DeploymentUpdate {
	return s.updateDeployment().Where(deployment.RecordedRedis(seen.text()))
}

// StartTimeline discards every inbox and every set, after the database has gone back in time.
// It uses a reserved connection.
//
// The new stamps are random, because Redis may still hold the next few numbers from before the database went back.
func (s *Store) StartTimeline(ctx context.Context) error {
	// The step has 40 of a token's 53 bits, so that the epoch stays a number that Lua can hold exactly.
	epochStep := 1 + (newToken() >> 13)
	return s.reserved.updateDeployment().AddEpoch(epochStep).SetTimeline(newToken()).Exec(ctx)
}
