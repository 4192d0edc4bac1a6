// Package blog manages blogs and their likes, and decides who sees which.
package blog

import (
	"cmp"
	"context"
	"slices"

	"fanline/ent"
	entblog "fanline/ent/blog"
	"fanline/ent/hide"
	"fanline/ent/like"
	"fanline/ent/report"
	"fanline/ent/user"
	"fanline/internal/account"
	"fanline/internal/banned"
	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/fault"
	"fanline/internal/ident"
	"fanline/internal/valid"
)

// Service holds the use cases about blogs.
type Service struct {
	DB       *database.DB
	Accounts *account.Service
	Banned   banned.Terms
	Now      clock.Clock
	// Created is called once a new blog has committed.
	Created func(ctx context.Context, blog ident.BlogID, author ident.UserID)
}

// Draft is what an author writes.
type Draft struct {
	Title     *string
	Content   string
	ImageURLs []string
}

var errNoBlog = fault.On("blogId", fault.NotFound, "there is no such blog")

func (s *Service) check(d *Draft) error {
	if d.Title != nil && *d.Title == "" {
		d.Title = nil
	}
	if err := valid.Blog(d.Title, d.Content, d.ImageURLs); err != nil {
		return err
	}
	return cmp.Or(s.Banned.Check("title", d.Title), s.Banned.Check("content", &d.Content))
}

// Create stores a blog together with the duty to deliver it. Its cost does not
// depend on the author's followers. A key that the author has used before
// returns that blog instead.
func (s *Service) Create(ctx context.Context, authorID ident.UserID, d Draft, key *string) (*View, error) {
	if err := s.check(&d); err != nil {
		return nil, err
	}
	if key != nil {
		if err := valid.Key("idempotencyKey", *key); err != nil {
			return nil, err
		}
	}
	var view, earlier *View
	err := s.DB.Write(ctx, func(tx *ent.Tx) error {
		author, err := database.LockViewer(ctx, tx, authorID)
		if err != nil {
			return err
		}
		if earlier, err = s.byKey(ctx, tx, author, key); err != nil || earlier != nil {
			return err
		}
		view, err = s.insert(ctx, tx, author, d, key)
		return err
	})
	if err != nil || earlier != nil {
		return earlier, err
	}
	s.Created(ctx, view.ID, authorID)
	return view, nil
}

func (s *Service) byKey(ctx context.Context, tx *ent.Tx, author *ent.User, key *string) (*View, error) {
	if key == nil {
		return nil, nil
	}
	ids, err := tx.Blog.Query().Where(entblog.AuthorID(author.ID), entblog.IdempotencyKey(*key)).IDs(ctx)
	if len(ids) == 0 {
		return nil, err
	}
	return s.get(ctx, tx, author, Readable, ids[0])
}

func (s *Service) insert(ctx context.Context, tx *ent.Tx, author *ent.User, d Draft, key *string) (*View, error) {
	now := s.Now()
	create := tx.Blog.Create().SetAuthorID(author.ID).SetNillableTitle(d.Title).SetContent(d.Content).
		SetCreatedAt(now).SetDay(now.Day()).SetNillableIdempotencyKey(key)
	if len(d.ImageURLs) > 0 {
		create.SetImageUrls(d.ImageURLs)
	}
	row, err := create.Save(ctx)
	if err != nil {
		return nil, err
	}
	if err := tx.Delivery.Create().SetBlogID(row.ID).SetAuthorID(author.ID).SetCreatedAt(now).SetDueAt(now).Exec(ctx); err != nil {
		return nil, err
	}
	author.BlogCount++
	err = tx.User.Update().Where(user.ID(author.ID)).AddBlogCount(1).SetNewestBlogAt(max(now, author.NewestBlogAt)).Exec(ctx)
	return &View{ID: row.ID, Author: *author, Title: d.Title, Content: d.Content, ImageURLs: d.ImageURLs, CreatedAt: now}, err
}

// change runs apply with the viewer and the blog locked, if the viewer may read
// the blog. apply keeps the view in step with what it writes.
func (s *Service) change(ctx context.Context, viewer ident.UserID, id ident.BlogID, apply func(*ent.Tx, *View) error) (*View, error) {
	return s.changeLocked(ctx, func(tx *ent.Tx) (*ent.User, error) { return database.LockViewer(ctx, tx, viewer) }, Readable, id, apply)
}

// changeLocked is change for any scope. lockUser takes the locks on users, and returns the viewer.
func (s *Service) changeLocked(ctx context.Context, lockUser func(*ent.Tx) (*ent.User, error), scope Scope, id ident.BlogID,
	apply func(*ent.Tx, *View) error,
) (view *View, err error) {
	err = s.DB.Write(ctx, func(tx *ent.Tx) error {
		viewer, err := lockUser(tx)
		if err != nil {
			return err
		}
		if _, err := tx.Blog.Query().Where(entblog.ID(id), database.ForUpdate).IDs(ctx); err != nil {
			return err
		}
		if view, err = s.get(ctx, tx, viewer, scope, id); err != nil {
			return err
		}
		if view == nil {
			return errNoBlog
		}
		return apply(tx, view)
	})
	if err != nil {
		return nil, err
	}
	return view, nil
}

func (s *Service) changeOwn(ctx context.Context, viewer ident.UserID, id ident.BlogID, apply func(*ent.Tx, *View) error) (*View, error) {
	return s.change(ctx, viewer, id, func(tx *ent.Tx, v *View) error {
		if v.Author.ID != viewer {
			return fault.New(fault.Forbidden, "only its author may change a blog")
		}
		return apply(tx, v)
	})
}

// Update lets edit change the viewer's blog. The blog keeps its place in every feed.
func (s *Service) Update(ctx context.Context, viewer ident.UserID, id ident.BlogID, edit func(*Draft)) (*View, error) {
	return s.changeOwn(ctx, viewer, id, func(tx *ent.Tx, v *View) error {
		before := Draft{v.Title, v.Content, v.ImageURLs}
		d := before
		edit(&d)
		if err := s.check(&d); err != nil || d.equal(before) {
			return err
		}
		// Every edit gets a later time than the last, even within one millisecond.
		v.Title, v.Content, v.ImageURLs, v.EditedAt = d.Title, d.Content, d.ImageURLs, max(s.Now(), v.EditedAt+1)
		update := tx.Blog.Update().Where(entblog.ID(id)).SetContent(d.Content).SetImageUrls(d.ImageURLs).SetEditedAt(v.EditedAt)
		if d.Title == nil {
			update.ClearTitle()
		}
		return update.SetNillableTitle(d.Title).Exec(ctx)
	})
}

func (d Draft) equal(o Draft) bool {
	sameTitle := d.Title == o.Title || d.Title != nil && o.Title != nil && *d.Title == *o.Title
	return sameTitle && d.Content == o.Content && slices.Equal(d.ImageURLs, o.ImageURLs)
}

// Delete removes the viewer's blog and returns the viewer. Inboxes keep its id,
// which from now on loads nothing.
func (s *Service) Delete(ctx context.Context, viewer ident.UserID, id ident.BlogID) (*ent.User, error) {
	view, err := s.changeOwn(ctx, viewer, id, func(tx *ent.Tx, v *View) error {
		if _, err := tx.Like.Delete().Where(like.BlogID(id)).Exec(ctx); err != nil {
			return err
		}
		if _, err := tx.Hide.Delete().Where(hide.BlogID(id)).Exec(ctx); err != nil {
			return err
		}
		if _, err := tx.Report.Delete().Where(report.BlogID(id)).Exec(ctx); err != nil {
			return err
		}
		if err := tx.Blog.DeleteOneID(id).Exec(ctx); err != nil || v.TakenDown {
			return err
		}
		v.Author.BlogCount--
		return tx.User.Update().Where(user.ID(viewer)).AddBlogCount(-1).Exec(ctx)
	})
	if err != nil {
		return nil, err
	}
	return &view.Author, nil
}
