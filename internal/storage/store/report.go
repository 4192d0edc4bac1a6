package store

import (
	"context"
	"fmt"

	"fanline/ent/predicate"
	"fanline/ent/report"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/database"
)

// No node caches reports, so resolving one needs no record in the change log.
// In the table's columns, "settled" means resolved. settled_at is zero while a report is open.

const reportColumns = "id, kind, reporter_id, user_id, blog_id, comment_id, group_id," +
	" reason, created_at, handle, title," +
	" content, image_urls, media, metadata, poll," +
	" outcome, settled_at, settler_id"

func reportFields(r *domain.Report) []any {
	e := &r.Evidence
	return []any{
		&r.ID, (*string)(&r.Kind), &r.ReporterID, &r.Target.User, &r.Target.Blog, &r.Target.Comment, &r.Target.Group,
		&r.Reason, &r.CreatedAt, (*string)(&e.Handle), &e.Title,
		(*textOrEmpty)(&e.Content), fromImageURLs{&e.Media}, fromJSON{&e.Media}, (*textOrEmpty)(&e.Metadata),
		fromJSON{&e.Poll}, (*string)(&r.Outcome), &r.ResolvedAt, &r.ResolverID,
	}
}

// Reports returns the report for each id, and nil for one that does not exist.
func (q queries) Reports(ctx context.Context, ids []ident.ReportID) ([]*domain.Report, error) {
	query := func(list string) string { return "SELECT " + reportColumns + " FROM reports WHERE id IN " + list }
	rows, err := selectByIDs(ctx, q, reportFields, query, ids)
	if err != nil {
		return nil, fmt.Errorf("reading reports: %w", err)
	}
	return lists.Align(ids, copyEach(rows), func(r *domain.Report) ident.ReportID { return r.ID }), nil
}

// ReportedBlogs returns the id of each report's blog, or zero if it has none or does not exist.
func (q queries) ReportedBlogs(ctx context.Context, ids []ident.ReportID) ([]ident.BlogID, error) {
	fields := func(r *row) []any { return []any{&r.id, &r.target} }
	query := func(list string) string { return "SELECT id, blog_id FROM reports WHERE id IN " + list }
	rows, err := selectByIDs(ctx, q, fields, query, ids)
	if err != nil {
		return nil, fmt.Errorf("reading the blogs of reports: %w", err)
	}
	return lists.As[ident.BlogID](lists.Map(lists.Align(lists.As[int64](ids), rows, idOfRow), targetOfRow)), nil
}

// ReportQuery chooses a list of reports.
type ReportQuery struct {
	// Resolved asks for resolved reports, most recently resolved first.
	// Otherwise the list has the open reports, oldest first.
	Resolved bool
	// Kinds are the kinds to list. If it is nil, the list has only
	// reports on blogs, and may leave out those whose blog is gone.
	Kinds []domain.ReportKind
}

// ReportCandidates returns candidates for up to n reports.
// A report's sort key is the time at which it was resolved, which is zero while it is open, and its id.
func (q queries) ReportCandidates(
	ctx context.Context, want ReportQuery, after []int64, n int,
) ([]paging.Candidate, error) {
	order := sortOrder{column: "settled_at", tiebreak: "id", ascending: !want.Resolved}
	where := "settled_at = 0"
	if want.Resolved {
		where = "settled_at > 0"
	}
	where += q.andAfter(order, after)
	if want.Kinds == nil {
		where += " AND comment_id = 0 AND blog_id <> 0"
		if !q.db.IsSharded() { // With shards, the blog may be on another shard than the report.
			where += " AND (SELECT NOT u.deleted FROM blogs b JOIN users u ON u.id = b.author_id" +
				" WHERE b.id = reports.blog_id)"
		}
	} else {
		where += andKindIn("kind", len(want.Kinds))
	}
	query := fmt.Sprintf("SELECT settled_at, id, id FROM %s WHERE %s ORDER BY %s LIMIT %d",
		q.db.Index("reports", "reports_queue"), where, order, n)
	candidates, err := database.Select(ctx, q.conn, candidateFields, query, textArgs(want.Kinds)...)
	if err != nil {
		return nil, fmt.Errorf("listing reports: %w", err)
	}
	return candidates, nil
}

// openOn matches the open reports on a target.
func openOn(target domain.Target) predicate.Report {
	return report.And(
		report.UserID(target.User), report.BlogID(target.Blog), report.CommentID(target.Comment),
		report.GroupID(target.Group), report.SettledAt(0),
	)
}

// OpenReportsBy returns a locked user's open reports on a target.
func (tx *Tx) OpenReportsBy(ctx context.Context, reporter ident.UserID, on domain.Target) ([]domain.Report, error) {
	query := "SELECT " + reportColumns + " FROM " + tx.db.Index("reports", "reports_subject") +
		" WHERE user_id = ? AND blog_id = ? AND comment_id = ? AND settled_at = 0 AND reporter_id = ? AND group_id = ?"
	reports, err := database.Select(ctx, tx.conn, reportFields, query, on.User, on.Blog, on.Comment, reporter, on.Group)
	if err != nil {
		return nil, fmt.Errorf("reading a user's open reports: %w", err)
	}
	return reports, nil
}

// OpenReport adds a locked user's report on a locked target.
func (tx *Tx) OpenReport(ctx context.Context, r domain.Report) (ident.ReportID, error) {
	imageURLs, media := mediaColumns(r.Evidence.Media)
	created, err := tx.ent.Report.Create().
		SetKind(string(r.Kind)).
		SetReporterID(r.ReporterID).
		SetUserID(r.Target.User).
		SetBlogID(r.Target.Blog).
		SetCommentID(r.Target.Comment).
		SetGroupID(r.Target.Group).
		SetReason(r.Reason).
		SetCreatedAt(tx.Now).
		SetHandle(string(r.Evidence.Handle)).
		SetNillableTitle(r.Evidence.Title).
		SetContent(r.Evidence.Content).
		SetImageUrls(imageURLs).
		SetNillableMedia(media).
		SetNillablePoll(jsonIf(r.Evidence.Poll != nil, r.Evidence.Poll)).
		SetNillableMetadata(domain.NilIfEmpty(r.Evidence.Metadata)).
		Save(ctx)
	if err != nil {
		return 0, fmt.Errorf("opening a report: %w", err)
	}
	inserted := row{id: int64(created.ID), owner: r.ReporterID, target: int64(r.Target.Blog)}
	if err := tx.added(ctx, reportsTable, inserted); err != nil {
		return 0, err
	}
	return created.ID, nil
}

// ResolveReports resolves the open reports on a locked blog, comment or group, or those on a locked user's profile.
func (tx *Tx) ResolveReports(ctx context.Context, target domain.Target, outcome domain.Outcome, by ident.UserID) error {
	return tx.resolveReports(ctx, openOn(target), outcome, by)
}

// DismissReport resolves one report, if it is open.
func (tx *Tx) DismissReport(ctx context.Context, id ident.ReportID, by ident.UserID) error {
	return tx.resolveReports(ctx, report.And(report.ID(id), report.SettledAt(0)), domain.Dismissed, by)
}

func (tx *Tx) resolveReports(
	ctx context.Context, which predicate.Report, outcome domain.Outcome, by ident.UserID,
) error {
	err := tx.ent.Report.Update().Where(which).
		SetOutcome(string(outcome)).
		SetSettledAt(tx.Now).
		SetSettlerID(by).
		Exec(ctx)
	if err != nil {
		return fmt.Errorf("resolving reports: %w", err)
	}
	return nil
}

// SweepReports deletes some reports that were resolved before a time, and reports whether it found any.
func (s *Store) SweepReports(ctx context.Context, before clock.Millis) (bool, error) {
	return s.sweep(ctx, reportsTable, "settled_at > 0 AND settled_at < ?", before)
}

// FillEvidence completes a batch of reports that were restored from an export of an older format, and
// reports whether it found any. Such reports name only a blog, and lack its author and the copy of its text.
func (tx *Tx) FillEvidence(ctx context.Context) (bool, error) {
	reports, err := tx.selectRows(ctx, reportsTable, "user_id = 0 AND group_id = 0 LIMIT ?", maxInsertRows)
	if err != nil {
		return false, err
	}
	blogs, err := tx.Blogs(ctx, lists.As[ident.BlogID](lists.Map(reports, targetOfRow)))
	if err != nil {
		return false, err
	}
	for i, r := range reports {
		if err := tx.fillEvidenceFrom(ctx, r, blogs[i]); err != nil {
			return false, fmt.Errorf("completing a report: %w", err)
		}
	}
	return len(reports) > 0, nil
}

// fillEvidenceFrom copies a blog into a report on it, or removes the report if the blog or its author is gone.
func (tx *Tx) fillEvidenceFrom(ctx context.Context, r row, reported domain.Authored) error {
	b, author := reported.Blog, reported.Author
	if b == nil || author.Deleted {
		return tx.remove(ctx, reportsTable, r)
	}
	imageURLs, _ := mediaColumns(b.Media) // Such an export has no other media.
	return tx.ent.Report.Update().Where(report.ID(ident.ReportID(r.id))).
		SetUserID(author.ID).
		SetHandle(string(author.Handle)).
		SetNillableTitle(b.Title).
		SetContent(b.Content).
		SetImageUrls(imageURLs).
		Exec(ctx)
}
