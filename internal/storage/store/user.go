package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/ent"
	"fanline/ent/user"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// userColumns selects a whole user from the table users, aliased as u.
const userColumns = "u.id, u.handle, u.display_name, u.avatar_url, u.bio, u.metadata, u.is_private," +
	" u.external_id, u.is_moderator, u.created_at, u.claims_spent, u.deleted," +
	" u.suspended_at, u.suspended_until, u.suspension_reason, u.request_count, u.requester_count," +
	" u.follower_count, u.following_count, u.blog_count, u.following_version, u.followers_version," +
	" u.newest_blog_at, u.newest_repost_at, u.repost_count, u.feed_read_at, u.idle_cutoff," +
	" u.unlisted_count, u.membership_count, u.followed_tag_count, u.muted_word_count, u.repost_mute_count," +
	" u.notification_mute_count, u.muted_kinds, u.pins, u.only_from_jwt"

var (
	handleKeyColumn  = uniqueColumn{table: user.Table, name: user.FieldHandleKey}
	externalIDColumn = uniqueColumn{table: user.Table, name: user.FieldExternalID}
)

// userFields returns the destinations of userColumns.
func userFields(u *domain.User) []any {
	return []any{
		&u.ID, (*string)(&u.Handle), &u.DisplayName, &u.AvatarURL, &u.Bio, (*textOrEmpty)(&u.Metadata), &u.IsPrivate,
		&u.ExternalID, &u.IsModerator, &u.CreatedAt, &u.ProfileFromJWTDisabled, &u.Deleted,
		&u.Suspension.At, &u.Suspension.Until, (*textOrEmpty)(&u.Suspension.Reason), &u.RequestCount, &u.RequesterCount,
		&u.FollowerCount, &u.FollowingCount, &u.BlogCount, &u.FollowingVersion, &u.FollowersVersion,
		&u.NewestBlogAt, &u.NewestRepostAt, &u.RepostCount, &u.FeedReadAt, &u.IdleCutoff,
		&u.UnlistedCount, &u.MembershipCount, &u.FollowedTagCount, &u.MutedWordCount, &u.RepostMuteCount,
		&u.NotificationMuteCount, fromJSON{&u.MutedKinds}, fromJSON{&u.Pins}, &u.OnlyFromJWT,
	}
}

func idOfUser(u *domain.User) ident.UserID { return u.ID }

// Users implements CacheableReads.
func (q cacheableQueries) Users(ctx context.Context, ids []ident.UserID) ([]*domain.User, error) {
	query := func(list string) string {
		return "SELECT " + userColumns + " FROM " + q.db.ByID("users u") + " WHERE u.id IN " + list
	}
	rows, err := selectByIDs(ctx, q.queries, userFields, query, lists.SortedDistinct(ids))
	if err != nil {
		return nil, fmt.Errorf("reading users: %w", err)
	}
	return lists.Align(ids, copyEach(rows), idOfUser), nil
}

// UserHeads implements CacheableReads.
func (q cacheableQueries) UserHeads(ctx context.Context, ids []ident.UserID) ([]*domain.User, error) {
	fields := func(u *domain.User) []any {
		return []any{&u.ID, &u.IsPrivate, &u.Deleted, &u.Suspension.Until, &u.FollowerCount, &u.FollowingCount}
	}
	query := func(list string) string {
		return "SELECT id, is_private, deleted, suspended_until, follower_count, following_count" +
			" FROM " + q.db.ByID("users") + " WHERE id IN " + list
	}
	rows, err := selectInChunks(ctx, q.queries, fields, query, lists.SortedDistinct(ids))
	if err != nil {
		return nil, fmt.Errorf("reading the heads of users: %w", err)
	}
	return lists.Align(ids, copyEach(rows), idOfUser), nil
}

func findUsers(ctx context.Context, conn database.Querier, where string, args ...any) ([]*domain.User, error) {
	rows, err := database.Select(ctx, conn, userFields, "SELECT "+userColumns+" FROM users u WHERE "+where, args...)
	if err != nil {
		return nil, fmt.Errorf("finding users: %w", err)
	}
	return copyEach(rows), nil
}

// UserByHandle implements CacheableReads.
func (q cacheableQueries) UserByHandle(ctx context.Context, handle ident.Handle) (*domain.User, error) {
	found, err := findUsers(ctx, q.prepared, "u.handle_key = ?", handle.Key())
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, nil
	}
	return found[0], nil
}

// UsersAfter returns up to n users whose ids are above after, in ascending order. Deleted users are included.
func (q queries) UsersAfter(ctx context.Context, after ident.UserID, n int) ([]*domain.User, error) {
	return findUsers(ctx, q.conn, "u.id > ? ORDER BY u.id LIMIT ?", after, n)
}

// MostFollowed returns one page of the users, from the most followed down.
func (q queries) MostFollowed(ctx context.Context, skip, n int) ([]ident.UserID, error) {
	query := "SELECT id FROM " + q.db.Index("users", "users_by_follower_count") +
		" WHERE deleted = FALSE" +
		" ORDER BY follower_count DESC, id DESC LIMIT ? OFFSET ?"
	return database.Column[ident.UserID](ctx, q.conn, query, n, skip)
}

// UserIDsByExternalID maps each of the external ids that has an account to that user's id.
func (q queries) UserIDsByExternalID(ctx context.Context, externalIDs []string) (map[string]ident.UserID, error) {
	return lookUpIDs[ident.UserID](ctx, q, externalIDColumn, externalIDs)
}

// PasswordHash returns a user's password hash, or nil if they have no password.
func (q queries) PasswordHash(ctx context.Context, id ident.UserID) (*string, error) {
	u, err := q.ent.User.Query().Where(user.ID(id)).Select(user.FieldPasswordHash).First(ctx)
	if ent.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading a password hash: %w", err)
	}
	return u.PasswordHash, nil
}

// NewUser is an account to create.
type NewUser struct {
	domain.Profile
	ExternalID, PasswordHash *string
	CreatedAt                clock.Millis
}

func (tx *Tx) userInsert(u NewUser) *ent.UserCreate {
	return tx.ent.User.Create().
		SetHandle(string(u.Handle)).
		SetHandleKey(u.Handle.Key()).
		SetDisplayName(u.DisplayName).
		SetNillableAvatarURL(u.AvatarURL).
		SetNillableBio(u.Bio).
		SetNillableMetadata(domain.NilIfEmpty(u.Metadata)).
		SetIsPrivate(u.IsPrivate).
		SetOnlyFromJwt(u.OnlyFromJWT).
		SetNillableExternalID(u.ExternalID).
		SetNillablePasswordHash(u.PasswordHash).
		SetCreatedAt(u.CreatedAt)
}

// CreateUsers adds accounts and returns them in the same order. The transaction treats them as locked.
// If a handle or an external id is taken, its error satisfies IsDuplicate.
func (tx *Tx) CreateUsers(ctx context.Context, users ...NewUser) ([]*domain.User, error) {
	for chunk := range slices.Chunk(users, maxInsertRows) {
		if err := tx.ent.User.CreateBulk(lists.Map(chunk, tx.userInsert)...).Exec(ctx); err != nil {
			return nil, fmt.Errorf("creating users: %w", err)
		}
	}
	// The ids of one insert need not be consecutive, so they are looked up.
	handleKeys := lists.Map(users, func(u NewUser) string { return u.Handle.Key() })
	ids, err := lookUpIDs[ident.UserID](ctx, tx.queries, handleKeyColumn, handleKeys)
	if err != nil {
		return nil, err
	}
	created := make([]*domain.User, len(users))
	for i, u := range users {
		id := ids[u.Handle.Key()]
		created[i] = &domain.User{ID: id, Profile: u.Profile, ExternalID: u.ExternalID, CreatedAt: u.CreatedAt}
		tx.users[id] = created[i]
		tx.changed(Users, id, int64(id))
	}
	if err := tx.refuseHeldHandles(ctx, created...); err != nil {
		return nil, err
	}
	if err := tx.addNames(ctx, created...); err != nil {
		return nil, err
	}
	return created, nil
}

// updateUser starts a change to a locked user, and logs it.
func (tx *Tx) updateUser(u *domain.User) *ent.UserUpdate {
	tx.changed(Users, u.ID, int64(u.ID))
	return tx.ent.User.Update().Where(user.ID(u.ID))
}

// SetProfile changes a locked user's profile. If the handle is taken, its error satisfies IsDuplicate.
func (tx *Tx) SetProfile(ctx context.Context, u *domain.User, p domain.Profile) error {
	before := u.Profile
	u.Profile = p
	update := tx.updateUser(u).
		SetHandle(string(p.Handle)).
		SetHandleKey(p.Handle.Key()).
		SetDisplayName(p.DisplayName).
		SetIsPrivate(p.IsPrivate).
		SetOnlyFromJwt(p.OnlyFromJWT).
		SetNillableAvatarURL(p.AvatarURL).
		SetNillableBio(p.Bio).
		SetNillableMetadata(domain.NilIfEmpty(p.Metadata))
		// Ent ignores a nil value, so such a column has to be cleared.
	if p.AvatarURL == nil {
		update.ClearAvatarURL()
	}
	if p.Bio == nil {
		update.ClearBio()
	}
	if p.Metadata == "" {
		update.ClearMetadata()
	}
	if err := update.Exec(ctx); err != nil {
		return fmt.Errorf("changing a profile: %w", err)
	}
	if err := tx.moveAvatar(ctx, domain.Target{User: u.ID}, before.AvatarURL, p.AvatarURL); err != nil {
		return err
	}
	if before.Handle.Key() != p.Handle.Key() {
		if err := tx.refuseHeldHandles(ctx, u); err != nil {
			return err
		}
		if err := tx.holdOldHandle(ctx, u, before.Handle); err != nil {
			return err
		}
	}
	if before.Handle != p.Handle || before.DisplayName != p.DisplayName {
		return tx.replaceNames(ctx, u)
	}
	return nil
}

// DisableProfileFromJWT records that no JWT may fill a locked user's profile any more.
func (tx *Tx) DisableProfileFromJWT(ctx context.Context, u *domain.User) error {
	u.ProfileFromJWTDisabled = true
	return tx.updateUser(u).SetClaimsSpent(true).Exec(ctx)
}

// Backdate moves a locked user's creation time back, if the given one is earlier.
func (tx *Tx) Backdate(ctx context.Context, u *domain.User, createdAt clock.Millis) error {
	if createdAt >= u.CreatedAt {
		return nil
	}
	u.CreatedAt = createdAt
	return tx.updateUser(u).SetCreatedAt(createdAt).Exec(ctx)
}

// SetPasswordHash changes a locked user's password.
func (tx *Tx) SetPasswordHash(ctx context.Context, u *domain.User, hash string) error {
	return tx.updateUser(u).SetPasswordHash(hash).Exec(ctx)
}

// SetModerator grants or revokes a locked user's right to moderate.
func (tx *Tx) SetModerator(ctx context.Context, u *domain.User, moderator bool) error {
	u.IsModerator = moderator
	return tx.updateUser(u).SetIsModerator(moderator).Exec(ctx)
}

// SetPins replaces a locked user's pins.
func (tx *Tx) SetPins(ctx context.Context, u *domain.User, pins []ident.BlogID) error {
	u.Pins = pins
	return tx.setUserColumn(ctx, u, user.FieldPins, jsonIf(len(pins) > 0, pins))
}

// SetMutedKinds replaces the kinds of notification that a locked user has turned off.
func (tx *Tx) SetMutedKinds(ctx context.Context, u *domain.User, kinds []domain.NotificationKind) error {
	u.MutedKinds = kinds
	return tx.setUserColumn(ctx, u, user.FieldMutedKinds, jsonIf(len(kinds) > 0, kinds))
}

// setUserColumn takes nil for NULL, which Ent's setters ignore.
func (tx *Tx) setUserColumn(ctx context.Context, u *domain.User, column string, value *string) error {
	tx.changed(Users, u.ID, int64(u.ID))
	return tx.exec(ctx, "UPDATE users SET "+column+" = ? WHERE id = ?", value, u.ID)
}

// DiscardInbox raises a locked user's following version, so that their inbox and
// their set of followees are rebuilt.
func (tx *Tx) DiscardInbox(ctx context.Context, u *domain.User) error {
	u.FollowingVersion++
	return tx.updateUser(u).AddFollowingVersion(1).Exec(ctx)
}

// DiscardFollowerSet raises a locked user's followers version, so that their set of followers is rebuilt.
func (tx *Tx) DiscardFollowerSet(ctx context.Context, u *domain.User) error {
	u.FollowersVersion++
	return tx.updateUser(u).AddFollowersVersion(1).Exec(ctx)
}

// DeleteUser wipes a locked user's profile, gives up their handle and ends their
// sessions. The erasure removes their other rows, and then this one.
func (tx *Tx) DeleteUser(ctx context.Context, u *domain.User) error {
	const keepNoSession = 0
	if err := tx.EndSessions(ctx, u.ID, keepNoSession); err != nil {
		return err
	}
	if err := tx.holdOldHandle(ctx, u, u.Handle); err != nil {
		return err
	}
	if err := tx.holdUntilSuspensionEnds(ctx, u); err != nil {
		return err
	}
	if err := tx.moveAvatar(ctx, domain.Target{User: u.ID}, u.AvatarURL, nil); err != nil {
		return err
	}
	if err := tx.releaseUnattached(ctx, u.ID); err != nil {
		return err
	}
	tx.lockMailboxBeforeCommit(ctx, u.ID)
	u.Deleted = true
	u.Profile = domain.Profile{}
	u.ExternalID = nil
	u.IsModerator = false
	u.Suspension = domain.Suspension{}
	if err := tx.replaceNames(ctx, u); err != nil {
		return err
	}
	// The key must stay unique. "~" sorts after every handle, so no search finds it.
	unusedKey := fmt.Sprintf("~%d", u.ID)
	return tx.updateUser(u).
		SetDeleted(true).
		SetHandle("").SetHandleKey(unusedKey).
		SetDisplayName("").ClearAvatarURL().ClearBio().ClearMetadata().
		ClearExternalID().ClearPasswordHash().SetIsModerator(false).
		SetSuspendedAt(0).SetSuspendedUntil(0).ClearSuspensionReason().
		Exec(ctx)
}
