package blog

import (
	"context"
	"encoding/json"

	"fanline/ent"
	"fanline/internal/account"
	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/ident"
	"fanline/internal/paging"
)

// View is a blog as one viewer sees it.
type View struct {
	ID        ident.BlogID
	Author    ent.User
	Title     *string
	Content   string
	ImageURLs []string
	CreatedAt clock.Millis
	EditedAt  clock.Millis // zero if never edited
	LikeCount int
	TakenDown bool
	Liked     bool
	Hidden    bool
}

// jsonList scans a nullable JSON array.
type jsonList []string

func (l *jsonList) Scan(src any) error {
	switch text := src.(type) {
	case []byte:
		return json.Unmarshal(text, l)
	case string:
		return json.Unmarshal([]byte(text), l)
	}
	return nil
}

// Load returns those of the blogs that are in the viewer's scope, in the order
// asked, with their authors and the viewer's state, in one statement.
func (s *Service) Load(ctx context.Context, viewer *ent.User, scope Scope, ids []ident.BlogID) ([]*View, error) {
	return s.load(ctx, s.DB, viewer, scope, ids)
}

// Get is Load for one blog. It returns nil for a blog outside the scope.
func (s *Service) Get(ctx context.Context, viewer *ent.User, scope Scope, id ident.BlogID) (*View, error) {
	return s.get(ctx, s.DB, viewer, scope, id)
}

func (s *Service) get(ctx context.Context, q database.Querier, viewer *ent.User, scope Scope, id ident.BlogID) (*View, error) {
	views, err := s.load(ctx, q, viewer, scope, []ident.BlogID{id})
	if len(views) == 0 {
		return nil, err
	}
	return views[0], err
}

func (s *Service) load(ctx context.Context, q database.Querier, viewer *ent.User, scope Scope, ids []ident.BlogID) ([]*View, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	joins, where := scope.SQL(viewer)
	rows, err := database.Select(ctx, q, func(v *View) []any {
		return append(account.Fields(&v.Author), &v.ID, &v.Title, &v.Content, (*jsonList)(&v.ImageURLs),
			&v.CreatedAt, &v.EditedAt, &v.LikeCount, &v.TakenDown, &v.Liked, &v.Hidden)
	}, "SELECT "+account.Columns+", b.id, b.title, b.content, b.image_urls, b.created_at, b.edited_at, b.like_count,"+
		" b.taken_down, l.id IS NOT NULL, h.id IS NOT NULL FROM blogs b"+s.DB.Join()+"users u ON u.id = b.author_id"+joins+
		" LEFT JOIN likes l ON l.user_id = "+viewerID(viewer)+" AND l.blog_id = b.id"+
		" WHERE b.id IN "+database.List(ids)+" AND "+where)
	return database.InOrder(ids, rows, func(v *View) ident.BlogID { return v.ID }), err
}

// Summary is what ranking needs of a blog.
type Summary struct {
	ID        ident.BlogID
	Author    ident.UserID
	CreatedAt clock.Millis
	LikeCount int
}

// Summaries is Load without the text.
func (s *Service) Summaries(ctx context.Context, viewer *ent.User, scope Scope, ids []ident.BlogID) ([]Summary, error) {
	joins, where := scope.SQL(viewer)
	rows, err := database.Select(ctx, s.DB, func(b *Summary) []any { return []any{&b.ID, &b.Author, &b.CreatedAt, &b.LikeCount} },
		"SELECT b.id, b.author_id, b.created_at, b.like_count FROM blogs b"+s.DB.Join()+"users u ON u.id = b.author_id"+joins+
			" WHERE b.id IN "+database.List(ids)+" AND "+where)
	ordered := database.InOrder(ids, rows, func(b *Summary) ident.BlogID { return b.ID })
	return database.Pluck(ordered, func(b *Summary) Summary { return *b }), err
}

// listed is a blog's place in a list that is ordered by two keys.
type listed struct {
	key1, key2 int64
	blog       ident.BlogID
}

// places runs a query that selects the two keys and the blog's id.
func (s *Service) places(ctx context.Context, query string) ([]listed, error) {
	return database.Select(ctx, s.DB, func(r *listed) []any { return []any{&r.key1, &r.key2, &r.blog} }, query)
}

// list makes a page. find returns the size+1 places that follow a cursor's keys.
func (s *Service) list(ctx context.Context, viewer *ent.User, scope Scope, kind paging.Kind, req paging.Request,
	find func(after []int64, size int) ([]listed, error),
) (paging.Page[*View], error) {
	size, after, err := req.Parse(kind, 2)
	if err != nil {
		return paging.Page[*View]{}, err
	}
	var views []*View
	cursors := map[ident.BlogID]string{}
	// A blog can vanish between the two statements. Going on keeps the page full.
	for more := true; more && len(views) <= size; {
		rows, err := find(after, size)
		if err != nil {
			return paging.Page[*View]{}, err
		}
		var ids []ident.BlogID
		for _, row := range rows {
			after = []int64{row.key1, row.key2}
			if _, seen := cursors[row.blog]; !seen {
				ids, cursors[row.blog] = append(ids, row.blog), kind.Cursor(after...)
			}
		}
		loaded, err := s.Load(ctx, viewer, scope, ids)
		if err != nil {
			return paging.Page[*View]{}, err
		}
		views, more = append(views, loaded...), len(rows) > size
	}
	return paging.Cut(req, size, views, func(v *View) (*View, string) { return v, cursors[v.ID] }), nil
}

// ByAuthor lists a user's blogs, newest first.
func (s *Service) ByAuthor(ctx context.Context, viewer, author *ent.User, req paging.Request) (paging.Page[*View], error) {
	joins, where := Readable.SQL(viewer)
	return s.list(ctx, viewer, Readable, "blogs", req, func(after []int64, size int) ([]listed, error) {
		return s.places(ctx, "SELECT b.created_at, b.id, b.id FROM "+s.DB.Index("blogs b", "blogs_outbox")+s.DB.Join()+
			"users u ON u.id = b.author_id"+joins+" WHERE b.author_id = "+viewerID(author)+" AND "+where+
			paging.NewestFirst("b", after, size))
	})
}
