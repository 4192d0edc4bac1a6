package blog

import (
	"context"

	"fanline/ent"
	"fanline/ent/hide"
	"fanline/internal/ident"
	"fanline/internal/paging"
)

// SetHidden keeps a blog out of the viewer's feeds, or lets it back in.
func (s *Service) SetHidden(ctx context.Context, viewer ident.UserID, id ident.BlogID, hidden bool) (*View, error) {
	return s.change(ctx, viewer, id, func(tx *ent.Tx, v *View) error {
		if v.Hidden == hidden {
			return nil
		}
		if v.Hidden = hidden; hidden {
			return tx.Hide.Create().SetUserID(viewer).SetBlogID(id).SetCreatedAt(s.Now()).Exec(ctx)
		}
		_, err := tx.Hide.Delete().Where(hide.UserID(viewer), hide.BlogID(id)).Exec(ctx)
		return err
	})
}

// Hidden lists the blogs that the viewer hides, most recently hidden first.
func (s *Service) Hidden(ctx context.Context, viewer *ent.User, req paging.Request) (paging.Page[*View], error) {
	joins, where := Readable.SQL(s.DB, viewer)
	return s.list(ctx, viewer, Readable, "hidden", req, func(after []int64, size int) ([]listed, error) {
		return s.places(ctx, "SELECT l.created_at, l.id, b.id FROM "+s.DB.Index("hides l", "hides_list")+
			s.DB.Join()+"blogs b ON b.id = l.blog_id"+s.DB.Join()+"users u ON u.id = b.author_id"+joins+
			" WHERE l.user_id = "+viewerID(viewer)+" AND "+where+paging.NewestFirst("l", after, size))
	})
}
