package blog

import (
	"context"

	"fanline/ent"
	entblog "fanline/ent/blog"
	"fanline/ent/report"
	"fanline/ent/user"
	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/ident"
	"fanline/internal/paging"
	"fanline/internal/valid"
)

// Report puts a blog before the moderators, unless the viewer has an open report on it.
func (s *Service) Report(ctx context.Context, viewer ident.UserID, id ident.BlogID, reason string) (*View, error) {
	if err := valid.Required("reason", reason, valid.MaxReason); err != nil {
		return nil, err
	}
	return s.change(ctx, viewer, id, func(tx *ent.Tx, _ *View) error {
		if open, err := tx.Report.Query().Where(report.ReporterID(viewer), report.BlogID(id)).Exist(ctx); err != nil || open {
			return err
		}
		return tx.Report.Create().SetReporterID(viewer).SetBlogID(id).SetReason(reason).SetCreatedAt(s.Now()).Exec(ctx)
	})
}

// Settle records a moderator's verdict on a blog, and closes its reports.
func (s *Service) Settle(ctx context.Context, moderator *ent.User, id ident.BlogID, takeDown bool) (*View, error) {
	found, err := s.Get(ctx, moderator, Moderated, id)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, errNoBlog
	}
	lock := func(tx *ent.Tx) (*ent.User, error) {
		_, err := database.LockUsers(ctx, tx, found.Author.ID)
		return moderator, err
	}
	return s.changeLocked(ctx, lock, Moderated, id, func(tx *ent.Tx, v *View) error {
		if _, err := tx.Report.Delete().Where(report.BlogID(id)).Exec(ctx); err != nil || v.TakenDown == takeDown {
			return err
		}
		delta := +1
		if v.TakenDown = takeDown; takeDown {
			delta = -1
		}
		v.Author.BlogCount += delta
		if err := tx.User.Update().Where(user.ID(v.Author.ID)).AddBlogCount(delta).Exec(ctx); err != nil {
			return err
		}
		return tx.Blog.Update().Where(entblog.ID(id)).SetTakenDown(takeDown).Exec(ctx)
	})
}

// Complaint is an open report as a moderator sees it.
type Complaint struct {
	ID        ident.ReportID
	Reason    string
	CreatedAt clock.Millis
	Blog      *View     // nil if it was deleted during the read
	Reporter  *ent.User // nil once their account is deleted

	blogID     ident.BlogID
	reporterID ident.UserID
}

const reportsKind paging.Kind = "reports"

// Reports lists the open reports, oldest first.
func (s *Service) Reports(ctx context.Context, moderator *ent.User, req paging.Request) (paging.Page[Complaint], error) {
	size, after, err := req.Parse(reportsKind, 1)
	if err != nil {
		return paging.Page[Complaint]{}, err
	}
	if after == nil {
		after = []int64{0}
	}
	rows, err := s.complaints(ctx, moderator, "r.id > ? ORDER BY r.id LIMIT ?", after[0], size+1)
	return paging.Cut(req, size, rows, func(c Complaint) (Complaint, string) { return c, reportsKind.Cursor(int64(c.ID)) }), err
}

// ReportsByID returns those of the reports that are open, if the viewer is a moderator.
func (s *Service) ReportsByID(ctx context.Context, viewer *ent.User, ids []ident.ReportID) ([]Complaint, error) {
	if len(ids) == 0 || viewer == nil || !viewer.IsModerator {
		return nil, nil
	}
	return s.complaints(ctx, viewer, "r.id IN "+database.List(ids))
}

func (s *Service) complaints(ctx context.Context, moderator *ent.User, where string, args ...any) ([]Complaint, error) {
	rows, err := database.Select(ctx, s.DB, func(c *Complaint) []any { return []any{&c.ID, &c.Reason, &c.CreatedAt, &c.blogID, &c.reporterID} },
		"SELECT r.id, r.reason, r.created_at, r.blog_id, r.reporter_id FROM reports r"+s.DB.Join()+"blogs b ON b.id = r.blog_id"+
			s.DB.Join()+"users u ON u.id = b.author_id WHERE NOT u.deleted AND "+where, args...)
	if err != nil {
		return nil, err
	}
	views, err := s.Load(ctx, moderator, Moderated, database.Pluck(rows, func(c Complaint) ident.BlogID { return c.blogID }))
	if err != nil {
		return nil, err
	}
	users, err := s.Accounts.ByIDs(ctx, database.Pluck(rows, func(c Complaint) ident.UserID { return c.reporterID }))
	blogs := database.Index(views, func(v *View) ident.BlogID { return v.ID })
	reporters := database.Index(users, func(u *ent.User) ident.UserID { return u.ID })
	for i, c := range rows {
		rows[i].Blog, rows[i].Reporter = blogs[c.blogID], reporters[c.reporterID]
	}
	return rows, err
}
