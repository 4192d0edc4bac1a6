package store

import (
	"context"
	"fmt"

	"fanline/ent/tombstone"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// A tombstone records that the account, group, blog or comment with an external id was deleted. It holds only a
// hash of that id. Its shard may commit later than that of the deleted row, so reads use forShareIfSharded.

// selectDeletedAt reads the time of the tombstone with a hash.
const selectDeletedAt = "SELECT deleted_at FROM tombstones WHERE subject_hash = ?"

// ExternalAccount implements CacheableReads. It never reads the tombstone before the user, so it misses no deletion.
func (q cacheableQueries) ExternalAccount(ctx context.Context, externalID string) (domain.ExternalAccount, error) {
	digest := domain.Digest(externalID)
	account, err := q.selectExternalUser(ctx, externalID, digest)
	if err != nil {
		return domain.ExternalAccount{}, fmt.Errorf("finding a user by external id: %w", err)
	}
	if account.User != nil && !q.db.IsSharded() {
		return account, nil // The tombstone was read together with the user.
	}
	deletions, err := database.Column[clock.Millis](ctx, q.conn, selectDeletedAt+q.forShareIfSharded(), digest)
	if err != nil {
		return domain.ExternalAccount{}, fmt.Errorf("reading a tombstone: %w", err)
	}
	if len(deletions) > 0 {
		account.DeletedAt = &deletions[0]
	}
	return account, nil
}

// selectExternalUser reads the user with an external id, and returns the zero value if there is none.
// Without shards, the same statement also reads the id's tombstone.
func (q queries) selectExternalUser(ctx context.Context, externalID, digest string) (domain.ExternalAccount, error) {
	const fromUser = " FROM users u WHERE u.external_id = ?"
	query := "SELECT " + userColumns + ", (" + selectDeletedAt + ")" + fromUser
	args := []any{digest, externalID}
	if q.db.IsSharded() {
		query = "SELECT " + userColumns + ", NULL" + fromUser
		args = []any{externalID}
	}
	type result struct {
		user      domain.User
		deletedAt *clock.Millis
	}
	fields := func(r *result) []any { return append(userFields(&r.user), &r.deletedAt) }
	rows, err := database.Select(ctx, q.prepared, fields, query, args...)
	if err != nil {
		return domain.ExternalAccount{}, err
	}
	if len(rows) == 0 {
		return domain.ExternalAccount{}, nil
	}
	return domain.ExternalAccount{User: &rows[0].user, DeletedAt: rows[0].deletedAt}, nil
}

// tombstonePrefixes keep the tombstones of accounts, groups, blogs and comments apart, since
// their external ids may be the same. They are stored, so they must not change.
var tombstonePrefixes = map[Kind]string{Users: "", Blogs: "blog:", Comments: "comment:", Groups: "group:"}

func tombstoneHash(kind Kind, externalID string) string {
	return tombstonePrefixes[kind] + domain.Digest(externalID)
}

// WasDeleted reads the tombstones of some external ids of users, groups, blogs or comments.
// The function that it returns reports whether one of those ids has a tombstone.
func (q queries) WasDeleted(
	ctx context.Context, kind Kind, externalIDs []string,
) (func(externalID string) bool, error) {
	hashes := lists.Map(externalIDs, func(id string) string { return tombstoneHash(kind, id) })
	column := uniqueColumn{table: tombstone.Table, name: tombstone.FieldSubjectHash, lockClause: q.forShareIfSharded()}
	found, err := lookUpIDs[int64](ctx, q, column, hashes)
	if err != nil {
		return nil, err
	}
	return func(externalID string) bool {
		if len(found) == 0 {
			return false // This is the usual case, and it needs no hashing.
		}
		_, deleted := found[tombstoneHash(kind, externalID)]
		return deleted
	}, nil
}

// EverDeleted is WasDeleted for accounts. An id that has a new account since its deletion still counts.
func (q queries) EverDeleted(ctx context.Context, externalIDs []string) (func(externalID string) bool, error) {
	return q.WasDeleted(ctx, Users, externalIDs)
}

// RecordDeletion writes an account's tombstone, which invalidates the external id's tokens that were issued up to
// deletedAt. The time never moves back, because that would make the tokens of an earlier deletion valid again.
func (tx *Tx) RecordDeletion(ctx context.Context, externalID string, deletedAt clock.Millis) error {
	if err := tx.recordDeletions(ctx, Users, []string{externalID}, deletedAt); err != nil {
		return err
	}
	const raise = "UPDATE tombstones SET deleted_at = ? WHERE subject_hash = ? AND deleted_at < ?"
	return tx.exec(ctx, raise, deletedAt, tombstoneHash(Users, externalID), deletedAt)
}

// recordDeletions writes a tombstone for each of the external ids that is not empty. It keeps one that exists, since
// Bar may write the same one at any moment.
func (tx *Tx) recordDeletions(ctx context.Context, kind Kind, externalIDs []string, at clock.Millis) error {
	hashes := lists.Map(lists.Without(externalIDs, []string{""}), func(id string) string {
		return tombstoneHash(kind, id)
	})
	rows := lists.Map(lists.SortedDistinct(hashes), func(hash string) []any { return []any{hash, at} })
	return tx.insertMissing(ctx, tombstone.Table, "subject_hash, deleted_at", rows)
}
