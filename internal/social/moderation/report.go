package moderation

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/valid"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/storage/store"
)

// ReportBlog opens a report on a blog, unless that would repeat an open one of the viewer's, and returns the blog.
// The viewer can also report a blog that only a block hides from them. It then returns nil.
func (s *Service) ReportBlog(
	ctx context.Context, viewer *domain.User, id ident.BlogID, reason string,
) (*blog.View, error) {
	if err := checkReason(reason); err != nil {
		return nil, err
	}
	reported, err := s.Blogs.Change(ctx, viewer.ID, visibility.Reportable, id, func(tx *store.Tx, v *blog.View) error {
		event := v.Event(domain.ReportCreated, tx.User(viewer.ID))
		evidence := domain.Evidence{Handle: v.Author.Handle, Draft: v.Draft}
		return openReport(ctx, tx, event, domain.BlogReport, reason, evidence)
	})
	if err != nil {
		return nil, err
	}
	// If id names a repost that a block hides, returning its original would reveal what was reposted.
	originalID, err := s.Blogs.OriginalID(ctx, viewer, visibility.Readable, id)
	if err != nil {
		return nil, err
	}
	if originalID == 0 {
		return nil, nil
	}
	return reported, nil
}

// ReportComment is ReportBlog for a comment. The block may be with the comment's author or with the blog's.
func (s *Service) ReportComment(
	ctx context.Context, viewer *domain.User, id ident.CommentID, reason string,
) (*comment.View, error) {
	if err := checkReason(reason); err != nil {
		return nil, err
	}
	reported, err := s.Comments.Change(ctx, viewer, id, func(locked *comment.Locked) error {
		hasBlock := locked.IsBlocked() || locked.Blog.Relations.Any(domain.Blocks|domain.BlockedBy)
		if !locked.Blog.IsReportable(locked.Viewer, locked.Now) || !locked.IsShown() && !hasBlock {
			return comment.ErrNotFound
		}
		evidence := domain.Evidence{Handle: locked.Author.Handle, Draft: domain.Draft{Content: locked.Comment.Content}}
		return openReport(ctx, locked.Tx, locked.Event(domain.ReportCreated), domain.CommentReport, reason, evidence)
	})
	if err != nil {
		return nil, err
	}
	if reported == nil || reported.IsRemoved() {
		return nil, nil
	}
	return reported, nil
}

// ReportUser is ReportBlog for a user's profile. It returns the user.
func (s *Service) ReportUser(ctx context.Context, viewer, id ident.UserID, reason string) (*domain.User, error) {
	if err := checkReason(reason); err != nil {
		return nil, err
	}
	if viewer == id {
		return nil, fault.On("userId", fault.Invalid, "you cannot report yourself")
	}
	var reported *domain.User
	err := s.Store.Write(ctx, store.Locks{Viewer: viewer, User: id}, func(tx *store.Tx) error {
		reported = tx.User(id)
		if reported == nil {
			return account.ErrNotFound
		}
		event := domain.UserEvent(domain.ReportCreated, tx.User(viewer), reported)
		return openReport(ctx, tx, event, domain.UserReport, reason, domain.EvidenceOf(reported))
	})
	if err != nil {
		return nil, err
	}
	return reported, nil
}

// ReportGroup is ReportBlog for what a group says about itself. It returns the group.
func (s *Service) ReportGroup(
	ctx context.Context, viewer ident.UserID, id ident.GroupID, reason string,
) (*domain.Group, error) {
	if err := checkReason(reason); err != nil {
		return nil, err
	}
	return s.Groups.Change(ctx, store.Locks{Viewer: viewer}, id, func(tx *store.Tx, g *domain.Group) error {
		event := domain.GroupEvent(domain.ReportCreated, tx.User(viewer), g)
		return openReport(ctx, tx, event, domain.GroupReport, reason, domain.EvidenceOfGroup(g))
	})
}

func checkReason(reason string) error { return valid.Required("reason", reason, valid.MaxReason) }

// maxOpenReports is how many open reports one user may have on one target.
const maxOpenReports = 5

// targetFields names the input field that holds the target of each kind of report.
var targetFields = map[domain.ReportKind]string{
	domain.BlogReport: "blogId", domain.CommentReport: "commentId", domain.UserReport: "userId",
	domain.GroupReport: "groupId",
}

// openReport stores a report, taking its reporter and its target from an event, and then emits that event.
// It does neither if the reporter has an open report on the target with the same reason and evidence.
func openReport(
	ctx context.Context, tx *store.Tx, event domain.Event,
	kind domain.ReportKind, reason string, evidence domain.Evidence,
) error {
	report := domain.Report{
		Kind:       kind,
		ReporterID: event.Actor,
		Target:     domain.Target{User: event.User, Blog: event.Blog, Comment: event.Comment, Group: event.Group},
		Reason:     reason,
		Evidence:   evidence,
	}
	open, err := tx.OpenReportsBy(ctx, report.ReporterID, report.Target)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(lists.Pointers(open), report.Repeats) {
		return nil
	}
	if len(open) >= maxOpenReports {
		return fault.On(targetFields[kind], fault.LimitReached,
			"you have %d open reports on this, which moderators have yet to resolve", maxOpenReports)
	}
	event.Report, err = tx.OpenReport(ctx, report)
	if err != nil {
		return err
	}
	tx.Emit(event)
	return nil
}
