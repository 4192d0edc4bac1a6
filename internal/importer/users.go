package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fanline/ent"
	"fanline/ent/tombstone"
	"fanline/ent/user"
	"fanline/internal/account"
	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/ident"
	"fanline/internal/sheet"
	"fanline/internal/valid"
)

func required(names ...string) sheet.Column { return sheet.Column{Names: names, Required: true} }
func optional(names ...string) sheet.Column { return sheet.Column{Names: names} }

var (
	createdAt   = optional("created_at", "create_time")
	userColumns = []sheet.Column{
		required("id"), optional("handle", "username"), optional("display_name", "nick_name", "name"),
		optional("avatar_url", "icon"), optional("bio"), createdAt,
	}
)

type userRow struct {
	id                string
	handle            ident.Handle // empty if the file has no usable one
	name, avatar, bio string
	at                clock.Millis
}

func readID(row *sheet.Row, column string) string {
	id := row.ID(column)
	check(row, column, valid.Key("an id", id))
	return id
}

func (im *Importer) parseUser(_ context.Context, row *sheet.Row) (userRow, error) {
	u := userRow{
		id: readID(row, "id"), name: row.Word("display_name"), avatar: row.Word("avatar_url"),
		bio: row.Text("bio"), at: row.Time("created_at", im.Now),
	}
	if handle, ok := ident.ParseHandle(row.Text("handle")); ok {
		u.handle = handle
	}
	check(row, "display_name", valid.Text("the name", u.name, valid.MaxDisplayName))
	check(row, "bio", valid.Text("the bio", u.bio, valid.MaxBio))
	if u.avatar != "" {
		check(row, "avatar_url", valid.ImageURL("an avatar", u.avatar))
	}
	im.unique(im.seenUsers, row, u.id, u)
	return u, nil
}

func orNil(s string) *string {
	if valid.Blank(s) {
		return nil
	}
	return &s
}

// users adds the rows' users. One who is there already is left alone, unless their
// profile is still blank, as it is for a user whom an earlier file only referred to.
func (b *batch) users(ctx context.Context, rows []userRow) error {
	stored, err := b.tx.User.Query().Where(user.ExternalIDIn(database.Pluck(rows, func(r userRow) string { return r.id })...)).All(ctx)
	if err != nil {
		return err
	}
	taken, err := b.takenHandles(ctx, rows)
	if err != nil {
		return err
	}
	existing, seen := database.Index(stored, func(u *ent.User) string { return *u.ExternalID }), map[string]bool{}
	var fresh []userRow
	for _, r := range rows {
		u := existing[r.id]
		if seen[r.id] || u != nil && !blank(u) {
			b.counts.add(Users, Repeated, 1)
			continue
		}
		if seen[r.id] = true; taken[r.handle.Key()] {
			r.handle = ""
		}
		if taken[r.handle.Key()] = true; u == nil {
			fresh = append(fresh, r)
		} else if err := b.complete(ctx, u, r); err != nil {
			return err
		}
	}
	created, err := b.create(ctx, fresh)
	b.counts.add(Users, Added, len(created))
	b.counts.add(Users, Deleted, len(fresh)-len(created))
	return err
}

func blank(u *ent.User) bool {
	return ident.Handle(u.Handle).IsGenerated() && u.DisplayName == u.Handle && u.AvatarURL == nil && u.Bio == nil
}

func (b *batch) takenHandles(ctx context.Context, rows []userRow) (map[string]bool, error) {
	keys, err := b.tx.User.Query().Where(user.HandleKeyIn(database.Pluck(rows, func(r userRow) string { return r.handle.Key() })...)).
		Select(user.FieldHandleKey).Strings(ctx)
	taken := map[string]bool{}
	for _, k := range keys {
		taken[k] = true
	}
	return taken, err
}

func (b *batch) complete(ctx context.Context, u *ent.User, r userRow) error {
	if r == (userRow{id: r.id, at: r.at}) && r.at >= u.CreatedAt {
		b.counts.add(Users, Repeated, 1)
		return nil
	}
	b.counts.add(Users, Completed, 1)
	handle := cmp.Or(r.handle, ident.Handle(u.Handle))
	return b.tx.User.Update().Where(user.ID(u.ID), user.Deleted(false)).SetHandle(string(handle)).SetHandleKey(handle.Key()).
		SetDisplayName(cmp.Or(r.name, string(handle))).SetNillableAvatarURL(orNil(r.avatar)).SetNillableBio(orNil(r.bio)).
		SetCreatedAt(min(r.at, u.CreatedAt)).Exec(ctx)
}

// insertRows keeps a statement within every database's limits.
const insertRows = 100

// create adds users, except those who have deleted their account here.
func (b *batch) create(ctx context.Context, rows []userRow) (created []string, _ error) {
	if len(rows) == 0 {
		return nil, nil
	}
	buried, err := b.tx.Tombstone.Query().
		Where(tombstone.SubjectHashIn(database.Pluck(rows, func(r userRow) string { return account.SubjectHash(r.id) })...)).
		Select(tombstone.FieldSubjectHash).Strings(ctx)
	if err != nil {
		return nil, err
	}
	var creates []*ent.UserCreate
	for _, r := range rows {
		if len(buried) > 0 && slices.Contains(buried, account.SubjectHash(r.id)) {
			continue
		}
		if r.handle == "" {
			r.handle = ident.GenerateHandle()
			b.counts.add(Users, Generated, 1)
		}
		created = append(created, r.id)
		creates = append(creates, b.tx.User.Create().SetExternalID(r.id).SetHandle(string(r.handle)).SetHandleKey(r.handle.Key()).
			SetDisplayName(cmp.Or(r.name, string(r.handle))).SetNillableAvatarURL(orNil(r.avatar)).SetNillableBio(orNil(r.bio)).SetCreatedAt(r.at))
	}
	for chunk := range slices.Chunk(creates, insertRows) {
		if err := b.tx.User.CreateBulk(chunk...).Exec(ctx); err != nil {
			return nil, err
		}
	}
	return created, nil
}

// lockUsers returns the users with these external ids, locked, after creating the
// unknown ones. A deleted account has no entry.
func (b *batch) lockUsers(ctx context.Context, externalIDs []string) (map[string]ident.UserID, error) {
	ids, err := lookUp[ident.UserID](ctx, b.tx, user.Table, user.FieldExternalID, externalIDs)
	if err != nil {
		return nil, err
	}
	var unknown []userRow
	for _, id := range externalIDs {
		if _, known := ids[id]; !known {
			ids[id], unknown = 0, append(unknown, userRow{id: id, at: b.now})
		}
	}
	created, err := b.create(ctx, unknown)
	if err != nil {
		return nil, err
	}
	b.counts.add(Users, Referred, len(created))
	createdIDs, err := lookUp[ident.UserID](ctx, b.tx, user.Table, user.FieldExternalID, created)
	if err != nil {
		return nil, err
	}
	maps.Copy(ids, createdIDs)
	return ids, lock(ctx, b, user.Table, " AND NOT deleted", ids)
}
