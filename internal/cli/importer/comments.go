package importer

import (
	"context"
	"maps"
	"slices"

	"fanline/internal/cli/importer/sheet"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/valid"
	"fanline/internal/storage/store"
)

var commentColumns = []sheet.Column{
	idColumn("id"),
	idColumn("blog_id"),
	idColumn("user_id", "author_id"),
	{Names: []string{"parent_id", "reply_to_id"}, Key: true},
	contentColumn,
	createdAtColumn,
}

// commentRow is a parsed row of a file of comments.
type commentRow struct {
	id, blog, author string // external ids
	parent           string // the external id of the comment that it answers, or empty
	content          string
	createdAt        clock.Millis
	// source is kept so that threadSorter can report a fault, such as a missing parent, that shows only later.
	source *sheet.Row
}

// isPlaceholder reports whether the row only stands for a comment that is missing or invalid.
func (r commentRow) isPlaceholder() bool { return r.source == nil }

func (im *Importer) parseComment(ctx context.Context, row *sheet.Row) (commentRow, error) {
	comment := commentRow{
		id:      readID(row, "id"),
		blog:    readID(row, "blog_id"),
		author:  readID(row, "user_id"),
		content: row.Text("content"),
	}
	if row.Scalar("parent_id") != "" {
		comment.parent = readID(row, "parent_id")
	}
	comment.createdAt = im.readPastTime(row, "comment")
	failIfInvalid(row, "content", valid.Required("the content", comment.content, valid.MaxComment))
	if err := im.requireBlog(ctx, row, comment.blog); err != nil {
		return commentRow{}, err
	}
	im.requireUniqueID(im.seenComments, row, comment.id, comment)

	// These come after requireUniqueID, which must compare only the values in the file.
	comment.createdAt = min(comment.createdAt, im.Now)
	comment.source = row
	if row.Problem != nil && im.SkipInvalid {
		im.skippedComments[comment.id] = commentRow{
			blog: comment.blog, parent: comment.parent, createdAt: comment.createdAt,
		}
	}
	return comment, nil
}

// writeComments adds the comments that are not there yet. threadSorter has put each reply after its parent.
func writeComments(ctx context.Context, b *batch, rows []commentRow) error {
	var externalIDs []string
	for _, r := range rows {
		externalIDs = append(externalIDs, r.id, r.parent)
	}
	stored, err := b.tx.CommentIDsByImportID(ctx, lists.SortedDistinct(externalIDs))
	if err != nil {
		return err
	}
	newRows := newCommentRows(rows, stored)
	b.counts.add(Comments, Repeated, countReal(rows)-countReal(newRows))
	if len(newRows) == 0 {
		return nil
	}

	refs, err := b.lockCommentReferences(ctx, newRows, stored)
	if err != nil {
		return err
	}
	// A reply needs its parent's id, which the parent's insert assigns. So each depth has an insert of its own.
	for _, sameDepth := range groupByDepth(newRows) {
		if err := b.insertComments(ctx, sameDepth, refs); err != nil {
			return err
		}
	}
	return nil
}

// countReal counts the rows that are in the file.
func countReal(rows []commentRow) int {
	return len(slices.DeleteFunc(slices.Clone(rows), commentRow.isPlaceholder))
}

// newCommentRows returns the rows whose id is neither in stored nor in an earlier row.
func newCommentRows(rows []commentRow, stored map[string]ident.CommentID) []commentRow {
	var newRows []commentRow
	seen := map[string]bool{}
	for _, r := range rows {
		if stored[r.id] == 0 && !seen[r.id] {
			seen[r.id] = true
			newRows = append(newRows, r)
		}
	}
	return newRows
}

// groupByDepth returns first the rows whose parent is not among the rows, then the replies to those, and so on.
func groupByDepth(parentsFirst []commentRow) [][]commentRow {
	var groups [][]commentRow
	depthOf := map[string]int{}
	for _, r := range parentsFirst {
		depth := 0
		if parentDepth, ok := depthOf[r.parent]; ok {
			depth = parentDepth + 1
		}
		depthOf[r.id] = depth
		if depth == len(groups) {
			groups = append(groups, nil)
		}
		groups[depth] = append(groups[depth], r)
	}
	return groups
}

// commentReferences holds what a batch of comments refers to, by external id.
type commentReferences struct {
	authors  map[string]ident.UserID
	blogs    map[string]ident.BlogID
	comments map[string]ident.CommentID
	// wasDeleted reports whether a comment was imported earlier and has been deleted since.
	wasDeleted func(externalID string) bool
}

// lockCommentReferences locks the rows' authors and blogs, and the stored comments.
func (b *batch) lockCommentReferences(
	ctx context.Context, rows []commentRow, stored map[string]ident.CommentID,
) (*commentReferences, error) {
	authorIDs := lists.Map(rows, func(r commentRow) string { return r.author })
	authors, err := b.createAndLockUsers(ctx, lists.Without(authorIDs, []string{""})) // A placeholder has none.
	if err != nil {
		return nil, err
	}
	blogs, err := b.lockBlogs(ctx, lists.Map(rows, func(r commentRow) string { return r.blog }))
	if err != nil {
		return nil, err
	}
	if err := b.tx.LockCommentsInThreads(ctx, slices.Collect(maps.Values(stored))); err != nil {
		return nil, err
	}
	wasDeleted, err := b.tx.WasDeleted(ctx, store.Comments, lists.Map(rows, func(r commentRow) string { return r.id }))
	if err != nil {
		return nil, err
	}
	return &commentReferences{authors: authors, blogs: blogs, comments: stored, wasDeleted: wasDeleted}, nil
}

// insertComments inserts the rows whose references still exist, and adds their new ids to refs.comments.
func (b *batch) insertComments(ctx context.Context, rows []commentRow, refs *commentReferences) error {
	var comments []store.NewComment
	for _, r := range rows {
		blog := b.tx.Blog(refs.blogs[r.blog])
		author, authorExists := refs.authors[r.author]
		parent := b.tx.Comment(refs.comments[r.parent])
		parentIsGone := r.parent != "" && (parent == nil || parent.ExternalID == "") // Deleting it clears that id.
		if blog == nil || parentIsGone || refs.wasDeleted(r.id) || (!authorExists && !r.isPlaceholder()) {
			b.counts.add(Comments, Gone, countReal([]commentRow{r}))
			continue
		}
		if r.isPlaceholder() {
			b.counts.add(Comments, Placeholders, 1)
		} else {
			b.counts.add(Comments, Added, 1)
		}
		comments = append(comments, store.NewComment{
			Blog:       blog,
			ReplyTo:    parent,
			AuthorID:   author,
			Content:    r.content,
			CreatedAt:  r.createdAt,
			ExternalID: r.id,
		})
	}
	if len(comments) == 0 {
		return nil
	}
	created, err := b.tx.CreateComments(ctx, comments...)
	if err != nil {
		return err
	}
	for _, c := range created {
		refs.comments[c.ExternalID] = c.ID
	}
	return nil
}
