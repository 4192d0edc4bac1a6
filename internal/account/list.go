package account

import (
	"context"
	"slices"

	"fanline/ent"
	"fanline/internal/database"
	"fanline/internal/ident"
	"fanline/internal/paging"
)

// List is a page of users.
type List struct {
	paging.Page[*ent.User]
	// Total counts the whole list. It may cost a query.
	Total func(context.Context) (int, error)
}

// Counted is a List's Total that is already known.
func Counted(n int) func(context.Context) (int, error) {
	return func(context.Context) (int, error) { return n, nil }
}

// Link describes a table whose rows tie users to an owner, such as a blog's likes.
type Link struct {
	Kind   paging.Kind
	Table  string
	Index  string // on (Owner, created_at, id)
	Owner  string
	Member string
}

// Linked lists an owner's users, most recently linked first.
func (s *Service) Linked(ctx context.Context, link Link, owner int64, req paging.Request) (List, error) {
	size, after, err := req.Parse(link.Kind, 2)
	if err != nil {
		return List{}, err
	}
	type row struct {
		at, id int64
		user   ent.User
	}
	from := " FROM " + s.db.Index(link.Table+" l", link.Index) + s.db.Join() + "users u ON u.id = l." + link.Member +
		" WHERE l." + link.Owner + " = ? AND NOT u.deleted"
	rows, err := database.Select(ctx, s.db, func(r *row) []any { return append(Fields(&r.user), &r.at, &r.id) },
		"SELECT "+Columns+", l.created_at, l.id"+from+paging.NewestFirst("l", after, size), owner)
	page := paging.Cut(req, size, rows, func(r row) (*ent.User, string) { return &r.user, link.Kind.Cursor(r.at, r.id) })
	return List{page, func(ctx context.Context) (int, error) {
		return database.Count(ctx, s.db, "SELECT COUNT(*)"+from, owner)
	}}, err
}

// PageOf makes a page from the ids that follow a cursor, passing over deleted users.
func (s *Service) PageOf(ctx context.Context, ids []ident.UserID, req paging.Request, size int,
	cursor func(ident.UserID) string,
) (paging.Page[*ent.User], error) {
	var users []*ent.User
	for chunk := range slices.Chunk(ids, size+1) {
		found, err := s.ByIDs(ctx, chunk)
		if err != nil {
			return paging.Page[*ent.User]{}, err
		}
		if users = append(users, found...); len(users) > size {
			break
		}
	}
	return paging.Cut(req, size, users, func(u *ent.User) (*ent.User, string) { return u, cursor(u.ID) }), nil
}
