package moderation

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/storage/store"
)

// retention is how long a report is kept after it is resolved.
const retention = 90 * clock.Day

// Report is a report as a moderator sees it. A blog, a comment, a group or a user that has been deleted is nil.
type Report struct {
	*domain.Report
	Blog     *blog.View
	Comment  *comment.View
	Group    *domain.Group
	Reporter *domain.User
	// User is the reported user, or the author of the reported blog or comment.
	User       *domain.User
	ResolvedBy *domain.User
}

// Dismiss resolves one report without acting on its target. A report that is already resolved keeps its outcome.
func (s *Service) Dismiss(ctx context.Context, moderator *domain.User, id ident.ReportID) (*Report, error) {
	err := s.Store.Write(ctx, store.Locks{}, func(tx *store.Tx) error {
		return tx.DismissReport(ctx, id, moderator.ID)
	})
	if err != nil {
		return nil, err
	}
	reports, err := s.ReportsByID(ctx, moderator, []ident.ReportID{id})
	if err != nil {
		return nil, err
	}
	if reports[0] == nil {
		return nil, fault.On("reportId", fault.NotFound, "there is no such report")
	}
	return reports[0], nil
}

// An open report's cursor holds only its id. A resolved one's also holds the time at which it was resolved.
const (
	openCursor     paging.Kind = "reports"
	resolvedCursor paging.Kind = "settled"
)

// Reports lists either the open or the resolved reports.
func (s *Service) Reports(
	ctx context.Context, moderator *domain.User, query store.ReportQuery, req paging.Request,
) (paging.Page[*Report], error) {
	kind := openCursor
	if query.Resolved {
		kind = resolvedCursor
	}
	source := paging.Source[Report]{
		Kind:   kind,
		OneKey: !query.Resolved,
		Find: func(queries []paging.Query, n int) ([][]paging.Candidate, error) {
			candidates, err := s.Store.ReportCandidates(ctx, query, queries[0].After, n)
			if err != nil {
				return nil, err
			}
			return [][]paging.Candidate{candidates}, nil
		},
		Load: func(ids []int64) ([]*Report, error) {
			return s.ReportsByID(ctx, moderator, lists.As[ident.ReportID](ids))
		},
		PassOver: budget.PassOverFunc(ctx),
	}
	if query.Kinds == nil {
		// A client that names no kinds resolves a report by acting on its blog, so the blog must exist.
		source.Judge = func(ids []int64) ([]bool, error) {
			return s.haveBlogs(ctx, moderator, lists.As[ident.ReportID](ids))
		}
		source.Load = func(ids []int64) ([]*Report, error) {
			hasBlog := func(r *Report) bool { return r.Blog != nil }
			return s.loadReports(ctx, moderator, lists.As[ident.ReportID](ids), hasBlog)
		}
	}
	const noOwner = 0
	pages, err := source.Pages(req, noOwner)
	if err != nil {
		return paging.Page[*Report]{}, err
	}
	return pages[0], nil
}

// haveBlogs says for each report whether it has a blog that still exists. It loads no text.
func (s *Service) haveBlogs(ctx context.Context, moderator *domain.User, ids []ident.ReportID) ([]bool, error) {
	blogIDs, err := s.Store.ReportedBlogs(ctx, ids)
	if err != nil {
		return nil, err
	}
	heads, err := s.Blogs.Heads(ctx, moderator, visibility.Moderated, blogIDs)
	if err != nil {
		return nil, err
	}
	existing := lists.ByKey(heads, func(head domain.BlogHead) ident.BlogID { return head.ID })
	return lists.Map(blogIDs, func(id ident.BlogID) bool { return existing[id].ID != 0 }), nil
}

// ReportsByID returns the report for each id, or nil where it does not exist or the viewer may not read it.
func (s *Service) ReportsByID(ctx context.Context, viewer *domain.User, ids []ident.ReportID) ([]*Report, error) {
	return s.loadReports(ctx, viewer, ids, func(*Report) bool { return true })
}

// loadReports is ReportsByID, with nil also for the reports that are not wanted. The request is not charged for those.
func (s *Service) loadReports(
	ctx context.Context, viewer *domain.User, ids []ident.ReportID, isWanted func(*Report) bool,
) ([]*Report, error) {
	if len(ids) == 0 || !visibility.ShowsReports(viewer) {
		return make([]*Report, len(ids)), nil
	}
	rows, err := s.Store.Reports(ctx, ids)
	if err != nil {
		return nil, err
	}
	reports := lists.Map(lists.NonNil(rows), func(row *domain.Report) *Report { return &Report{Report: row} })
	if err := s.attachContent(ctx, viewer, reports); err != nil {
		return nil, err
	}
	reports = slices.DeleteFunc(reports, func(r *Report) bool { return !isWanted(r) })
	if err := s.attachUsers(ctx, reports); err != nil {
		return nil, err
	}
	evidenceSize := 0
	for _, report := range reports {
		evidenceSize += report.Evidence.Size()
	}
	if err := budget.Charge(ctx, evidenceSize); err != nil {
		return nil, err
	}
	return lists.Align(ids, reports, func(r *Report) ident.ReportID { return r.ID }), nil
}

// attachContent sets the Blog, the Comment and the Group of each report.
func (s *Service) attachContent(ctx context.Context, moderator *domain.User, reports []*Report) error {
	blogIDs := lists.Map(reports, func(r *Report) ident.BlogID { return r.Target.Blog })
	blogs, err := s.Blogs.Load(ctx, moderator, visibility.Moderated, blogIDs)
	if err != nil {
		return err
	}
	// Comments are read as the backend, so that a block between the moderator and an author does not hide them.
	commentIDs := lists.Map(reports, func(r *Report) ident.CommentID { return r.Target.Comment })
	comments, err := s.Comments.Shown(ctx, visibility.Backend, commentIDs)
	if err != nil {
		return err
	}
	groups, err := s.Groups.ByIDs(ctx, lists.Map(reports, func(r *Report) ident.GroupID { return r.Target.Group }))
	if err != nil {
		return err
	}
	for i, report := range reports {
		report.Group = groups[i]
		report.Blog = blogs[i]
		report.Comment = comments[i]
	}
	return nil
}

// attachUsers sets the three users of each report.
func (s *Service) attachUsers(ctx context.Context, reports []*Report) error {
	var ids []ident.UserID
	for _, report := range reports {
		ids = append(ids, report.ReporterID, report.Target.User, report.ResolverID)
	}
	users, err := s.Accounts.ByIDs(ctx, ids)
	if err != nil {
		return err
	}
	usersByID := lists.ByKey(lists.NonNil(users), func(u *domain.User) ident.UserID { return u.ID })
	for _, report := range reports {
		report.Reporter = usersByID[report.ReporterID]
		report.User = usersByID[report.Target.User]
		report.ResolvedBy = usersByID[report.ResolverID]
	}
	return nil
}

// Sweep deletes a batch of the reports that are past their retention. It returns true if it found any.
func (s *Service) Sweep(ctx context.Context) (bool, error) {
	return s.Store.SweepReports(ctx, s.Now().Add(-retention))
}
