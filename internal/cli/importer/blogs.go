package importer

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"fanline/internal/cli/importer/sheet"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/valid"
	"fanline/internal/storage/store"
)

var blogColumns = []sheet.Column{
	idColumn("id"),
	idColumn("user_id", "author_id"),
	optionalColumn("title"),
	contentColumn,
	optionalColumn("image_urls", "images"),
	audienceColumn,
	createdAtColumn,
}

// blogRow is a parsed row of a file of blogs.
type blogRow struct {
	id, author               string // external ids
	title, content, metadata string
	images, tags             []string
	audience                 domain.Audience
	createdAt                clock.Millis
}

func (r blogRow) externalID() string { return r.id }

func (r blogRow) draft() domain.Draft {
	return domain.Draft{
		Title:    nilIfBlank(r.title),
		Content:  r.content,
		Media:    domain.ImagesAt(r.images),
		Metadata: r.metadata,
		Tags:     r.tags,
	}
}

func (im *Importer) parseBlog(_ context.Context, row *sheet.Row) (blogRow, error) {
	blog := blogRow{
		id:        readID(row, "id"),
		author:    readID(row, "user_id"),
		title:     row.Text("title"),
		content:   row.Text("content"),
		createdAt: im.readPastTime(row, "blog"),
		images:    readImages(row),
		audience:  readAudience(row),
		metadata:  readMetadata(row, im.Files.Blogs.Metadata),
		tags:      readTags(row, im.Files.Blogs.Tags),
	}
	// The last check covers the whole blog. The two before it only name the right column for their faults.
	failIfInvalid(row, "title", valid.Text("the title", blog.title, valid.MaxTitle))
	if len(blog.images) > valid.MaxImages {
		failIfInvalid(row, "image_urls", valid.Blog(domain.Draft{Media: domain.ImagesAt(blog.images)}))
	}
	failIfInvalid(row, "content", valid.Blog(blog.draft()))
	im.requireUniqueID(im.seenBlogs, row, blog.id, blog)
	blog.createdAt = min(blog.createdAt, im.Now)
	return blog, nil
}

// imageArrayExample is for error messages.
const imageArrayExample = `a JSON array, such as ["/a,1.png","/b.png"]`

// readImages reads a JSON array of URLs, or URLs that are joined by commas.
func readImages(row *sheet.Row) []string {
	text := row.Scalar("image_urls")
	if strings.HasPrefix(text, "[") || text == "null" {
		return parseImageArray(row, text)
	}
	return parseImageList(row, text)
}

func parseImageArray(row *sheet.Row, text string) []string {
	var images []string
	if err := json.Unmarshal([]byte(text), &images); err != nil {
		row.Fail("image_urls", "%.40q is not %s", text, imageArrayExample)
		return nil
	}
	for _, image := range images {
		failIfInvalid(row, "image_urls", valid.ImageURL("an image", image))
	}
	return images
}

func parseImageList(row *sheet.Row, text string) []string {
	var images []string
	for item := range strings.SplitSeq(text, ",") {
		image := strings.TrimSpace(item)
		if image == "" {
			continue
		}
		if refusal, ok := errors.AsType[*fault.Error](valid.ImageURL("an image", image)); ok {
			row.Fail("image_urls",
				"%.40q: %s; if a URL holds a comma, or the cell is another kind of list, write it as %s",
				image, refusal.Message, imageArrayExample)
			return nil
		}
		images = append(images, image)
	}
	return images
}

// writeBlogs adds the blogs that are not there yet. It inserts them in the file's order, so that of two blogs with
// the same time, the later row counts as newer.
func writeBlogs(ctx context.Context, b *batch, rows []blogRow) error {
	stored, err := b.tx.BlogIDsByImportID(ctx, lists.Map(rows, blogRow.externalID))
	if err != nil {
		return err
	}
	wider, err := b.countWiderBlogs(ctx, rows, stored)
	if err != nil {
		return err
	}
	b.counts.add(Blogs, Wider, wider)
	newRows := newBlogRows(rows, stored)
	b.counts.add(Blogs, Repeated, len(rows)-len(newRows))
	if len(newRows) == 0 {
		return nil
	}
	// Imported blogs are not delivered to inboxes. A new epoch invalidates every inbox, so that each is rebuilt.
	if err := b.tx.RaiseEpoch(ctx); err != nil {
		return err
	}
	authors, err := b.createAndLockUsers(ctx, lists.Map(newRows, func(r blogRow) string { return r.author }))
	if err != nil {
		return err
	}
	// Deleting a blog locks its author too, so no deletion can come between this look-up and the insert.
	wasDeleted, err := b.tx.WasDeleted(ctx, store.Blogs, lists.Map(newRows, blogRow.externalID))
	if err != nil {
		return err
	}
	var blogs []store.NewBlog
	for _, r := range newRows {
		author, authorExists := authors[r.author]
		if !authorExists || wasDeleted(r.id) {
			continue
		}
		blogs = append(blogs, store.NewBlog{
			Draft: r.draft(), AuthorID: author, CreatedAt: r.createdAt, ImportID: &r.id,
			Sharing: domain.Sharing{Audience: r.audience},
		})
	}
	b.counts.add(Blogs, Added, len(blogs))
	b.counts.add(Blogs, Deleted, len(newRows)-len(blogs))
	return b.tx.ImportBlogs(ctx, blogs)
}

// newBlogRows returns the rows whose id is neither in the database nor in an earlier row.
func newBlogRows(rows []blogRow, stored map[string]ident.BlogID) []blogRow {
	var newRows []blogRow
	seen := map[string]bool{}
	for _, r := range rows {
		if _, isStored := stored[r.id]; !isStored && !seen[r.id] {
			seen[r.id] = true
			newRows = append(newRows, r)
		}
	}
	return newRows
}

// lockBlogs locks the blogs that have these external ids, and returns their ids by external id.
func (b *batch) lockBlogs(ctx context.Context, externalIDs []string) (map[string]ident.BlogID, error) {
	ids, err := b.tx.BlogIDsByImportID(ctx, externalIDs)
	if err != nil {
		return nil, err
	}
	if err := b.tx.LockBlogs(ctx, slices.Collect(maps.Values(ids))...); err != nil {
		return nil, err
	}
	return ids, nil
}
