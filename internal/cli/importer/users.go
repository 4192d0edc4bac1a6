package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"fanline/internal/cli/importer/sheet"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/valid"
	"fanline/internal/storage/store"
)

var userColumns = []sheet.Column{
	idColumn("id"),
	optionalColumn("handle", "username"),
	optionalColumn("display_name", "nick_name", "name"),
	optionalColumn("avatar_url", "icon"),
	optionalColumn("bio"),
	optionalColumn("is_private"),
	createdAtColumn,
}

// userRow is a parsed row of a file of users.
type userRow struct {
	id                          string       // the external id
	handle                      ident.Handle // empty if the file has no usable one
	name, avatar, bio, metadata string
	isPrivate                   bool
	createdAt                   clock.Millis
}

func (r userRow) externalID() string { return r.id }

// profile returns the row's profile. It has fallbackHandle if the row has no handle.
func (r userRow) profile(fallbackHandle ident.Handle) domain.Profile {
	handle := cmp.Or(r.handle, fallbackHandle)
	return domain.Profile{
		Handle:      handle,
		DisplayName: cmp.Or(r.name, string(handle)),
		AvatarURL:   nilIfBlank(r.avatar),
		Bio:         nilIfBlank(r.bio),
		Metadata:    r.metadata,
		IsPrivate:   r.isPrivate,
	}
}

func (im *Importer) parseUser(_ context.Context, row *sheet.Row) (userRow, error) {
	user := userRow{
		id:        readID(row, "id"),
		name:      valid.CleanName(row.Text("display_name")),
		avatar:    row.Scalar("avatar_url"),
		isPrivate: row.Bool("is_private"),
		bio:       row.Text("bio"),
		createdAt: row.Time("created_at", im.Now),
		metadata:  readMetadata(row, im.Files.Users.Metadata),
	}
	if handle, ok := ident.ParseHandle(row.Text("handle")); ok {
		user.handle = handle
	}
	failIfInvalid(row, "display_name", valid.Text("the name", user.name, valid.MaxDisplayName))
	failIfInvalid(row, "bio", valid.Text("the bio", user.bio, valid.MaxBio))
	if user.avatar != "" {
		failIfInvalid(row, "avatar_url", valid.ImageURL("an avatar", user.avatar))
	}
	im.requireUniqueID(im.seenUsers, row, user.id, user)
	return user, nil
}

func nilIfBlank(s string) *string {
	if strings.TrimSpace(s) == "" {
		return nil
	}
	return &s
}

// writeUsers adds the rows' users. An existing user gets the row's time if that is earlier. They keep their profile,
// unless it is still blank, as for a user whom an earlier import only referred to, or has only what a JWT gave.
func writeUsers(ctx context.Context, b *batch, rows []userRow) error {
	stored, err := b.tx.UserIDsByExternalID(ctx, lists.Map(rows, userRow.externalID))
	if err != nil {
		return err
	}
	if err := b.tx.LockUsers(ctx, slices.Collect(maps.Values(stored))...); err != nil {
		return err
	}
	takenHandles, err := b.takenHandles(ctx, rows)
	if err != nil {
		return err
	}

	var newRows []userRow
	seen := map[string]bool{}
	for _, r := range rows {
		existing := b.tx.User(stored[r.id])
		if seen[r.id] {
			b.counts.add(Users, Repeated, 1)
			continue
		}
		seen[r.id] = true
		if takenHandles[r.handle.Key()] || (existing != nil && !lacksHandle(existing)) {
			r.handle = "" // The user gets, or keeps, a generated one.
		} else {
			takenHandles[r.handle.Key()] = true
		}
		if existing == nil {
			newRows = append(newRows, r)
			continue
		}
		if err := b.complete(ctx, existing, r); err != nil {
			return err
		}
	}

	created, err := b.createUsers(ctx, newRows)
	if err != nil {
		return err
	}
	b.counts.add(Users, Added, len(created))
	b.counts.add(Users, Deleted, len(newRows)-len(created))
	return nil
}

// takenHandles returns the keys of those of the rows' handles that are already in use.
func (b *batch) takenHandles(ctx context.Context, rows []userRow) (map[string]bool, error) {
	owners, err := b.tx.UserIDsByHandle(ctx, lists.Map(rows, func(r userRow) ident.Handle { return r.handle }))
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for key := range owners {
		taken[key] = true
	}
	return taken, nil
}

func isUnfinished(u *domain.User) bool { return u.IsBlank() || u.OnlyFromJWT }

func lacksHandle(u *domain.User) bool { return isUnfinished(u) && u.Handle.IsGenerated() }

// filledIn returns a user's profile with what the row has and they lack. A private account stays private.
func (r userRow) filledIn(u *domain.User) domain.Profile {
	if !isUnfinished(u) {
		return u.Profile
	}
	profile := r.profile(u.Handle)
	if u.DisplayName != string(u.Handle) {
		profile.DisplayName = u.DisplayName
	}
	profile.AvatarURL, profile.Bio = cmp.Or(u.AvatarURL, profile.AvatarURL), cmp.Or(u.Bio, profile.Bio)
	profile.Metadata = cmp.Or(u.Metadata, r.metadata)
	profile.IsPrivate = u.IsPrivate || r.isPrivate
	return profile
}

// complete gives an existing user what the row adds to their profile, and its time if that is earlier.
func (b *batch) complete(ctx context.Context, u *domain.User, r userRow) error {
	profile := r.filledIn(u)
	if profile.Equal(u.Profile) && r.createdAt >= u.CreatedAt {
		b.counts.add(Users, Repeated, 1)
		return nil
	}
	b.counts.add(Users, Completed, 1)
	if err := b.tx.Backdate(ctx, u, r.createdAt); err != nil {
		return err
	}
	return b.tx.SetProfile(ctx, u, profile)
}

// createUsers adds users, except those who once had an account in Fanline and deleted it.
func (b *batch) createUsers(ctx context.Context, rows []userRow) ([]*domain.User, error) {
	wasDeleted, err := b.tx.EverDeleted(ctx, lists.Map(rows, userRow.externalID))
	if err != nil {
		return nil, err
	}
	var users []store.NewUser
	for _, r := range rows {
		if wasDeleted(r.id) {
			continue
		}
		if r.handle == "" {
			b.counts.add(Users, Generated, 1)
		}
		profile := r.profile(ident.GenerateHandle())
		users = append(users, store.NewUser{Profile: profile, ExternalID: &r.id, CreatedAt: r.createdAt})
	}
	return b.tx.CreateSyncedUsers(ctx, users...)
}

// createAndLockUsers locks the users with these external ids, after creating the unknown ones with blank profiles.
// It returns their ids by external id, leaving out deleted accounts.
func (b *batch) createAndLockUsers(ctx context.Context, externalIDs []string) (map[string]ident.UserID, error) {
	ids, err := b.tx.UserIDsByExternalID(ctx, externalIDs)
	if err != nil {
		return nil, err
	}
	var unknown []userRow
	seen := map[string]bool{}
	for _, id := range externalIDs {
		if _, isStored := ids[id]; !isStored && !seen[id] {
			seen[id] = true
			unknown = append(unknown, userRow{id: id, createdAt: b.now})
		}
	}
	created, err := b.createUsers(ctx, unknown)
	if err != nil {
		return nil, err
	}
	b.counts.add(Users, Referred, len(created))
	for _, u := range created {
		ids[*u.ExternalID] = u.ID
	}
	if err := b.tx.LockUsers(ctx, slices.Collect(maps.Values(ids))...); err != nil {
		return nil, err
	}
	maps.DeleteFunc(ids, func(_ string, id ident.UserID) bool { return b.tx.User(id) == nil })
	return ids, nil
}
