package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/database"
)

// A membership belongs to its user, so all of one user's roles are on one shard.

const membershipColumns = "id, user_id, group_id, role, created_at"

func membershipFields(m *domain.Membership) []any {
	return []any{&m.ID, &m.User, &m.Group, (*string)(&m.Role), &m.Since}
}

// Memberships implements CacheableReads.
func (q cacheableQueries) Memberships(ctx context.Context, user ident.UserID) (domain.Memberships, error) {
	ofUser := "SELECT " + membershipColumns + " FROM " + q.db.Index("memberships", "memberships_of_user") +
		" WHERE user_id = ?"
	query := q.db.Union([]string{
		ofUser + " AND role IN ('ADMIN', 'MEMBER', 'REQUESTED')",
		ofUser + " AND role = 'BANNED' LIMIT 1",
	})
	rows, err := database.Select(ctx, q.prepared, membershipFields, query, user, user)
	if err != nil {
		return domain.Memberships{}, fmt.Errorf("reading a user's groups: %w", err)
	}
	chosen := slices.DeleteFunc(rows, func(m domain.Membership) bool { return m.Role == domain.Banned })
	return domain.Memberships{Chosen: chosen, HasBans: len(chosen) < len(rows)}, nil
}

// Roles implements CacheableReads.
func (q cacheableQueries) Roles(
	ctx context.Context, user ident.UserID, groups []ident.GroupID,
) ([]domain.GroupRole, error) {
	found, err := q.MembershipsAmong(ctx, []ident.UserID{user}, groups)
	if err != nil {
		return nil, err
	}
	aligned := lists.Align(groups, found, func(m domain.Membership) ident.GroupID { return m.Group })
	return lists.Map(aligned, func(m domain.Membership) domain.GroupRole { return m.Role }), nil
}

// MembershipsAmong returns every role that one of a few users has in one of the groups.
func (q queries) MembershipsAmong(
	ctx context.Context, users []ident.UserID, groups []ident.GroupID,
) ([]domain.Membership, error) {
	users = sortedNonZero(users)
	if len(users) == 0 {
		return nil, nil
	}
	query := func(list string) string {
		return "SELECT " + membershipColumns + " FROM " + q.db.Index("memberships", "memberships_pair") +
			" WHERE user_id IN " + database.List(users) + " AND group_id IN " + list
	}
	found, err := selectInChunks(ctx, q, membershipFields, query, sortedNonZero(groups))
	if err != nil {
		return nil, fmt.Errorf("reading roles in groups: %w", err)
	}
	return found, nil
}

// GroupReader is a transaction or the node's cache.
type GroupReader interface {
	GroupHeads(ctx context.Context, ids []ident.GroupID) ([]*domain.GroupHead, error)
	Roles(ctx context.Context, user ident.UserID, groups []ident.GroupID) ([]domain.GroupRole, error)
}

// Standings returns those of the groups that exist and are not deleted, each with the viewer's role in it.
// The viewer may be zero.
func Standings(
	ctx context.Context, reader GroupReader, viewer ident.UserID, ids []ident.GroupID,
) (domain.Standings, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	ids = lists.SortedDistinct(ids)
	heads, err := reader.GroupHeads(ctx, ids)
	if err != nil {
		return nil, err
	}
	roles, err := reader.Roles(ctx, viewer, ids)
	if err != nil {
		return nil, err
	}
	standings := make(domain.Standings, len(ids))
	for i, head := range heads {
		if head.Exists() {
			standings[head.ID] = domain.GroupStanding{GroupHead: *head, Role: roles[i]}
		}
	}
	return standings, nil
}

// StandingsOfEach is Standings for a few users at once.
func (tx *Tx) StandingsOfEach(
	ctx context.Context, users []ident.UserID, groups []ident.GroupID,
) ([][]domain.GroupStanding, error) {
	withoutRoles, err := Standings(ctx, tx, anonymous, groups)
	if err != nil {
		return nil, err
	}
	memberships, err := tx.MembershipsAmong(ctx, users, groups)
	if err != nil {
		return nil, err
	}
	byLink := lists.ByKey(memberships, func(m domain.Membership) linkKey { return linkKey{m.User, int64(m.Group)} })
	return lists.Map(users, func(user ident.UserID) []domain.GroupStanding {
		standings := withoutRoles.In(groups)
		for i, standing := range standings {
			standings[i].Role = byLink[linkKey{user, int64(standing.ID)}].Role
		}
		return standings
	}), nil
}

// SetRole changes a locked user's role in a locked group from the one that they have, which differs.
// Only a change between admin and member keeps the membership's place in lists.
func (tx *Tx) SetRole(ctx context.Context, user ident.UserID, group ident.GroupID, from, to domain.GroupRole) error {
	if err := tx.writeRole(ctx, user, group, from, to); err != nil {
		return fmt.Errorf("changing a role in a group: %w", err)
	}
	// No counter counts NoRole, so this also covers a row that was added or removed.
	before := row{owner: user, target: int64(group), state: rowState(from)}
	after := row{owner: user, target: int64(group), state: rowState(to)}
	return tx.changedState(ctx, membershipsTable, before, after)
}

func (tx *Tx) writeRole(ctx context.Context, user ident.UserID, group ident.GroupID, from, to domain.GroupRole) error {
	const wherePair = " WHERE user_id = ? AND group_id = ?"
	if from.IsMember() && to.IsMember() {
		return tx.exec(ctx, "UPDATE memberships SET role = ?"+wherePair, string(to), user, group)
	}
	if from != domain.NoRole {
		if err := tx.exec(ctx, "DELETE FROM memberships"+wherePair, user, group); err != nil {
			return err
		}
	}
	if to == domain.NoRole {
		return nil
	}
	const columns = "user_id, group_id, role, created_at"
	return tx.insert(ctx, membershipsTable.Name, columns, [][]any{{user, group, string(to), tx.Now}})
}

// HasOtherWithRole reports whether anyone but one user has a role in a locked group. Deleted accounts do not count.
func (tx *Tx) HasOtherWithRole(
	ctx context.Context, group ident.GroupID, role domain.GroupRole, except ident.UserID,
) (bool, error) {
	// The write that last held the group's lock may still be committing a membership on another shard.
	if err := tx.RequireShardCommits(ctx); err != nil {
		return false, err
	}
	page := paging.Query{Owner: int64(group)}
	for n := spareRows; ; n = maxListSize {
		found, err := tx.RoleCandidates(ctx, MembersList, []domain.GroupRole{role}, []paging.Query{page}, n)
		if err != nil {
			return false, err
		}
		ids := lists.Map(found[0], func(c paging.Candidate) ident.UserID { return ident.UserID(c.ID) })
		users, err := tx.UserHeads(ctx, ids)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(users, func(u *domain.User) bool { return u != nil && !u.Deleted && u.ID != except }) {
			return true, nil
		}
		if len(ids) < n {
			return false, nil
		}
		page.After = found[0][n-1].Keys[:]
	}
}

// RoleList is one way to page through memberships, most recent first.
type RoleList struct {
	// index starts with listColumn, and continues with role, created_at and id.
	listColumn, itemColumn, index string
}

// MembersList is the users of one group, and JoinedList the groups of one user.
var (
	MembersList = RoleList{listColumn: "group_id", itemColumn: "user_id", index: "memberships_list"}
	JoinedList  = RoleList{listColumn: "user_id", itemColumn: "group_id", index: "memberships_of_user"}
)

// RoleCandidates returns up to n candidates for each query, from the memberships that have one of the roles.
func (q queries) RoleCandidates(
	ctx context.Context, l RoleList, roles []domain.GroupRole, pages []paging.Query, n int,
) ([][]paging.Candidate, error) {
	const oldestFirst = false
	var sources []listSource
	for _, page := range pages {
		for _, role := range roles {
			sources = append(sources, listSource{
				itemColumn: l.itemColumn,
				from:       q.db.Index(membershipsTable.Name, l.index),
				where: fmt.Sprintf("%s = %d AND role = %s", l.listColumn, page.Owner, roleLiterals[role]) +
					q.andAfter(byCreation(oldestFirst), page.After),
			})
		}
	}
	bySource, err := q.candidatesOfEach(ctx, sources, oldestFirst, n)
	if err != nil {
		return nil, fmt.Errorf("listing memberships: %w", err)
	}
	var byPage [][]paging.Candidate
	for ofPage := range slices.Chunk(bySource, len(roles)) {
		merged := slices.Concat(ofPage...)
		slices.SortFunc(merged, paging.Descending)
		byPage = append(byPage, lists.FirstN(merged, n))
	}
	return byPage, nil
}

// roleLiterals has the roles as SQL, for statements that take no arguments.
var roleLiterals = map[domain.GroupRole]string{
	domain.Admin: "'ADMIN'", domain.Member: "'MEMBER'", domain.Requested: "'REQUESTED'", domain.Banned: "'BANNED'",
}

// CountWithRole counts those who have a role in a group.
func (q queries) CountWithRole(ctx context.Context, group ident.GroupID, role domain.GroupRole) (int, error) {
	query := "SELECT COUNT(*) FROM " + q.db.Index(membershipsTable.Name, MembersList.index) +
		" WHERE group_id = ? AND role = ?"
	n, err := database.Count(ctx, q.conn, query, group, string(role))
	if err != nil {
		return 0, fmt.Errorf("counting a group's members: %w", err)
	}
	return n, nil
}
