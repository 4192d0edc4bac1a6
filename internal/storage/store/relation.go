package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file reads a viewer's relations from the link tables.

// relationTable says where one relation is stored.
type relationTable struct {
	table *Table
	// incoming is true if the viewer is the target of the links, as in FollowedBy, and false if they are the owner.
	incoming bool
	// setIndex is the index for reading all of a viewer's links. It starts with the viewer's column.
	setIndex string
	// unsorted is true if the set is read in any order, so that one over its limit is of no use. Either setIndex cannot
	// sort by the other end, or the set is nearly always whole, and MySQL reads an index faster forwards.
	unsorted bool
}

var relationTables = map[domain.Relations]relationTable{
	domain.Follows:      {table: followsTable, setIndex: "follows_pair", unsorted: true},
	domain.Mutes:        {table: mutesTable, setIndex: "mutes_pair", unsorted: true},
	domain.Blocks:       {table: blocksTable, setIndex: "blocks_pair", unsorted: true},
	domain.Requests:     {table: requestsTable, setIndex: "follow_requests_pair"},
	domain.MutesReposts: {table: repostMutesTable, setIndex: "repost_mutes_pair"},
	domain.Likes:        {table: likesTable, setIndex: "likes_pair"},
	domain.Hides:        {table: hidesTable, setIndex: "hides_pair"},
	domain.Reposts:      {table: repostsTable, setIndex: "reposts_pair"},
	domain.Bookmarks:    {table: bookmarksTable, setIndex: "bookmarks_pair"},
	domain.Votes:        {table: votesTable, setIndex: "votes_pair"},
	domain.LikesComment: {table: commentLikesTable, setIndex: "comment_likes_pair"},
	domain.HasRole:      {table: membershipsTable, setIndex: "memberships_pair"},

	domain.MutesNotifications: {table: notificationMutesTable, setIndex: "notification_mutes_pair"},

	domain.FollowedBy:  {table: followsTable, incoming: true, setIndex: "follows_fans"},
	domain.MutedBy:     {table: mutesTable, incoming: true, setIndex: "mutes_muters"},
	domain.BlockedBy:   {table: blocksTable, incoming: true, setIndex: "blocks_target", unsorted: true},
	domain.RequestedBy: {table: requestsTable, incoming: true, setIndex: "follow_requests_list", unsorted: true},
}

// viewerColumn returns the column that holds the viewer.
func (t relationTable) viewerColumn() string {
	if t.incoming {
		return t.table.Target.Column
	}
	return t.table.Owner.Column
}

// otherColumn returns the column that holds the user, blog or comment at the other end.
func (t relationTable) otherColumn() string {
	if t.incoming {
		return t.table.Owner.Column
	}
	return t.table.Target.Column
}

// relationsByKind lists the relations that each link table stores.
var relationsByKind = groupRelationsByKind()

func groupRelationsByKind() map[Kind][]domain.Relations {
	byKind := map[Kind][]domain.Relations{}
	for relation, t := range relationTables {
		kind := Kind(t.table.Name)
		byKind[kind] = append(byKind[kind], relation)
	}
	return byKind
}

// IsLink reports whether the kind is that of a link table.
func (k Kind) IsLink() bool { return len(relationsByKind[k]) > 0 }

// ChangedRelations calls visit for each user and relation that a change affects.
// For example, a change to a follow affects the follower's Follows and the followee's FollowedBy.
func ChangedRelations(c Change, visit func(ident.UserID, domain.Relations)) {
	for _, relation := range relationsByKind[c.Kind] {
		if relationTables[relation].incoming {
			visit(ident.UserID(c.Key), relation)
		} else {
			visit(c.Owner, relation)
		}
	}
}

// relationRow says that the viewer has one relation to the user, blog or comment with an id.
type relationRow struct {
	relation int // a domain.Relations, which is quicker to scan as an int
	otherID  int64
}

func relationFields(r *relationRow) []any { return []any{&r.relation, &r.otherID} }

// relationQuery returns a query for the relationRows of one relation. Its one placeholder stands for the viewer.
// It ends in its WHERE clause, so that callers can extend it.
func (q queries) relationQuery(relation domain.Relations, index string) string {
	t := relationTables[relation]
	return "SELECT " + strconv.Itoa(int(relation)) + ", " + t.otherColumn() +
		" FROM " + q.db.Index(t.table.Name, index) +
		" WHERE " + t.viewerColumn() + " = ?"
}

// Relations implements CacheableReads. A page of targets takes one statement, however many relations are wanted.
func (q cacheableQueries) Relations(
	ctx context.Context, viewer ident.UserID, wanted domain.Relations, targets []domain.Target,
) ([]domain.Relations, error) {
	relations := make([]domain.Relations, len(targets))
	if viewer == anonymous || wanted == 0 {
		return relations, nil
	}
	found := map[relationRow]bool{}
	for chunk := range slices.Chunk(targets, maxListSize) {
		rows, err := q.selectRelationsTo(ctx, viewer, wanted, chunk)
		if err != nil {
			return nil, fmt.Errorf("reading a user's relations: %w", err)
		}
		for _, r := range rows {
			found[r] = true
		}
	}
	for i, target := range targets {
		for relation := range wanted.Each() {
			if found[relationRow{relation: int(relation), otherID: target.Key(relation)}] {
				relations[i] |= relation
			}
		}
	}
	return relations, nil
}

// selectRelationsTo reads the viewer's wanted relations to the targets. For few targets, the statement is prepared.
func (q queries) selectRelationsTo(
	ctx context.Context, viewer ident.UserID, wanted domain.Relations, targets []domain.Target,
) ([]relationRow, error) {
	prepare := len(targets) <= database.MaxPlaceholders
	var (
		selects []string
		args    []any
	)
	for relation := range wanted.Each() {
		otherIDs := lists.Map(targets, func(target domain.Target) int64 { return target.Key(relation) })
		args = append(args, int64(viewer))
		var list string
		if prepare {
			placeholders, values := database.Placeholders(otherIDs)
			list = placeholders
			args = append(args, values...)
		} else {
			list = database.List(otherIDs)
		}
		t := relationTables[relation]
		selects = append(selects, q.relationQuery(relation, t.table.pairIndex())+" AND "+t.otherColumn()+" IN "+list)
	}
	query := strings.Join(selects, " UNION ALL ")
	if prepare {
		return database.Select(ctx, q.prepared, relationFields, query, args...)
	}
	return database.Select(ctx, q.conn, relationFields, query, args...)
}

// UserWithRelations returns a target's user, or nil, and which of the wanted relations the viewer has to the target.
// It takes one statement, or two on a sharded database, where the links may be on other shards than the user.
func (q cacheableQueries) UserWithRelations(
	ctx context.Context, viewer ident.UserID, wanted domain.Relations, target domain.Target,
) (*domain.User, domain.Relations, error) {
	if !q.db.IsSharded() {
		return q.selectUserWithRelations(ctx, viewer, wanted, target)
	}
	const noRelations = 0
	u, _, err := q.selectUserWithRelations(ctx, viewer, noRelations, target)
	if err != nil {
		return nil, 0, err
	}
	if u == nil {
		return nil, 0, nil
	}
	relations, err := q.Relations(ctx, viewer, wanted, []domain.Target{target})
	if err != nil {
		return nil, 0, err
	}
	return u, relations[0], nil
}

// selectUserWithRelations is UserWithRelations in one statement.
func (q queries) selectUserWithRelations(
	ctx context.Context, viewer ident.UserID, wanted domain.Relations, target domain.Target,
) (*domain.User, domain.Relations, error) {
	// Each relation is one bit, so the database builds the set by adding up the bits of those that exist.
	sumOfBits := "0"
	var args []any
	for relation := range wanted.Each() {
		t := relationTables[relation]
		link := "SELECT 1 FROM " + q.db.Index(t.table.Name, t.table.pairIndex()) +
			" WHERE " + t.viewerColumn() + " = ? AND " + t.otherColumn() + " = ?"
		sumOfBits += " + " + strconv.Itoa(int(relation)) + " * EXISTS (" + link + ")"
		args = append(args, viewer, target.Key(relation))
	}
	query := "SELECT " + userColumns + ", " + sumOfBits + " FROM " + q.db.ByID("users u") + " WHERE u.id = ?"
	args = append(args, target.User)

	type result struct {
		user      domain.User
		relations domain.Relations
	}
	fields := func(r *result) []any { return append(userFields(&r.user), &r.relations) }
	rows, err := database.Select(ctx, q.prepared, fields, query, args...)
	if err != nil {
		return nil, 0, fmt.Errorf("reading a user with relations: %w", err)
	}
	if len(rows) == 0 {
		return nil, 0, nil
	}
	return &rows[0].user, rows[0].relations, nil
}

// RelationsBetween is like Relations, but for many viewers at once.
// For each pair, it returns which of the wanted relations its From has to its To.
func (q queries) RelationsBetween(
	ctx context.Context, wanted domain.Relations, pairs []Link,
) ([]domain.Relations, error) {
	relations := make([]domain.Relations, len(pairs))
	for relation := range wanted.Each() {
		t := relationTables[relation]
		links := pairs
		if t.incoming {
			links = lists.Map(pairs, Link.reversed)
		}
		stored, err := q.storedLinks(ctx, t.table, links)
		if err != nil {
			return nil, err
		}
		for i, link := range links {
			if stored[link.key()] {
				relations[i] |= relation
			}
		}
	}
	return relations, nil
}

// Related returns all the users to whom a user has one relation, in no particular order.
func (q queries) Related(ctx context.Context, user ident.UserID, relation domain.Relations) ([]ident.UserID, error) {
	t := relationTables[relation]
	rows, err := database.Select(ctx, q.prepared, relationFields, q.relationQuery(relation, t.setIndex), user)
	if err != nil {
		return nil, fmt.Errorf("reading a user's %s: %w", t.table.Name, err)
	}
	return lists.Map(rows, func(r relationRow) ident.UserID { return ident.UserID(r.otherID) }), nil
}
