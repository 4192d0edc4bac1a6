package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fanline/ent"
	"fanline/ent/blog"
	"fanline/ent/user"
	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/epoch"
	"fanline/internal/ident"
	"fanline/internal/sheet"
	"fanline/internal/valid"
)

var blogColumns = []sheet.Column{
	required("id"), required("user_id", "author_id"), optional("title"), required("content"), optional("image_urls", "images"), createdAt,
}

type blogRow struct {
	id, author, title, content string
	images                     []string
	at                         clock.Millis
}

func (im *Importer) parseBlog(_ context.Context, row *sheet.Row) (blogRow, error) {
	b := blogRow{
		id: readID(row, "id"), author: readID(row, "user_id"), title: row.Text("title"), content: row.Text("content"),
		at: row.Time("created_at", im.Now),
	}
	for image := range strings.SplitSeq(row.Text("image_urls"), ",") {
		if image = strings.TrimSpace(image); image != "" {
			b.images = append(b.images, image)
			check(row, "image_urls", valid.ImageURL("an image", image))
		}
	}
	check(row, "title", valid.Text("the title", b.title, valid.MaxTitle))
	if len(b.images) > valid.MaxImages {
		check(row, "image_urls", valid.Blog(nil, "", b.images))
	}
	check(row, "content", valid.Blog(nil, b.content, b.images))
	im.unique(im.seenBlogs, row, b.id, b)
	if b.at > im.Now && row.Problem == nil {
		im.counts.add(Blogs, Future, 1)
	}
	return b, nil
}

// blogs inserts in the file's order, so that among blogs of one time a later row is newer.
func (b *batch) blogs(ctx context.Context, rows []blogRow) error {
	stored, err := lookUp[ident.BlogID](ctx, b.tx, blog.Table, blog.FieldImportID, database.Pluck(rows, func(r blogRow) string { return r.id }))
	if err != nil {
		return err
	}
	var fresh []blogRow
	for _, r := range rows {
		if _, repeated := stored[r.id]; !repeated {
			stored[r.id], fresh = 0, append(fresh, r)
		}
	}
	if b.counts.add(Blogs, Repeated, len(rows)-len(fresh)); len(fresh) == 0 {
		return nil
	}
	// These blogs are never delivered, so every inbox has to be pulled again.
	if err := epoch.Raise(ctx, b.tx); err != nil {
		return err
	}
	users, err := b.lockUsers(ctx, database.Pluck(fresh, func(r blogRow) string { return r.author }))
	if err != nil {
		return err
	}
	var (
		creates []*ent.BlogCreate
		authors []int64
	)
	for _, r := range fresh {
		if author := users[r.author]; author != 0 {
			create := b.tx.Blog.Create().SetImportID(r.id).SetAuthorID(author).SetNillableTitle(orNil(r.title)).
				SetContent(r.content).SetCreatedAt(r.at).SetDay(r.at.Day())
			if r.images != nil {
				create.SetImageUrls(r.images)
			}
			creates, authors = append(creates, create), append(authors, int64(author))
		}
	}
	for chunk := range slices.Chunk(creates, insertRows) {
		if err := b.tx.Blog.CreateBulk(chunk...).Exec(ctx); err != nil {
			return err
		}
	}
	b.counts.add(Blogs, Added, len(creates))
	b.counts.add(Blogs, Deleted, len(fresh)-len(creates))
	newest := fmt.Sprintf("(SELECT created_at FROM %s WHERE author_id = users.id ORDER BY created_at DESC LIMIT 1)", b.db.Index("blogs", "blogs_outbox"))
	return b.raise(ctx, user.Table, "blog_count = blog_count + %d, newest_blog_at = "+newest, authors)
}
