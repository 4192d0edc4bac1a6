// Package erase removes the rows of deleted accounts.
//
// It keeps no state: the rows that remain are the work that remains. Each step is
// one short transaction that leaves every count right, so any number of nodes may
// take steps, and any may be killed.
package erase

import (
	"context"
	"fmt"
	"slices"

	"fanline/ent"
	"fanline/ent/blog"
	"fanline/ent/like"
	"fanline/ent/user"
	"fanline/internal/database"
	"fanline/internal/ident"
)

// DefaultBatch is how many rows one step removes, and so how many users it locks.
const DefaultBatch = 500

// Eraser works through deleted accounts.
type Eraser struct {
	DB    *database.DB
	Batch int
}

// Step removes one batch of rows, and reports whether there were any. Accounts
// with few followers go first, so that they do not wait for a celebrity's.
func (e *Eraser) Step(ctx context.Context) (bool, error) {
	ids, err := database.Column[ident.UserID](ctx, e.DB,
		"SELECT id FROM "+e.DB.Index("users", "users_by_popularity")+" WHERE deleted = TRUE ORDER BY follower_count, id LIMIT 1")
	if len(ids) == 0 {
		return false, err
	}
	return true, e.DB.Write(ctx, func(tx *ent.Tx) error {
		s := step{tx, ids[0], e.Batch}
		for _, stage := range []func(context.Context) (bool, error){s.following, s.followers, s.likes, s.blogs, s.controls} {
			if worked, err := stage(ctx); worked || err != nil {
				return err
			}
		}
		_, err := tx.User.Delete().Where(user.ID(s.user)).Exec(ctx)
		return err
	})
}

// step's stages each report whether they found rows. One that found none holds no lock.
type step struct {
	tx    *ent.Tx
	user  ident.UserID
	batch int
}

// side is one end of a follow row, with the columns of users that depend on it.
type side struct{ column, count, version string }

var (
	follower = side{"follower_id", "following_count", "following_version"}
	followee = side{"followee_id", "follower_count", "fans_version"}
)

func (s step) following(ctx context.Context) (bool, error) { return s.follows(ctx, follower, followee) }
func (s step) followers(ctx context.Context) (bool, error) { return s.follows(ctx, followee, follower) }

func (s step) follows(ctx context.Context, mine, theirs side) (bool, error) {
	query := fmt.Sprintf("SELECT %s FROM follows WHERE %s = %d", theirs.column, mine.column, s.user)
	others, err := database.Column[ident.UserID](ctx, s.tx, query+" ORDER BY "+theirs.column+" LIMIT ?", s.batch)
	if len(others) == 0 {
		return false, err
	}
	if _, err := database.LockUsers(ctx, s.tx, append(others, s.user)...); err != nil {
		return false, err
	}
	// Another node may have removed some while this one waited for the locks.
	if others, err = database.Column[ident.UserID](ctx, s.tx, query+" AND "+theirs.column+" IN "+database.List(others)); err != nil {
		return false, err
	}
	const lower = "UPDATE users SET %[1]s = %[1]s - %[3]d, %[2]s = %[2]s + 1 WHERE id IN %[4]s"
	return true, database.ExecAll(ctx, s.tx,
		fmt.Sprintf("DELETE FROM follows WHERE %s = %d AND %s IN %s", mine.column, s.user, theirs.column, database.List(others)),
		fmt.Sprintf(lower, theirs.count, theirs.version, 1, database.List(others)),
		fmt.Sprintf(lower, mine.count, mine.version, len(others), database.List([]ident.UserID{s.user})))
}

func (s step) lockBlogs(ctx context.Context, ids []ident.BlogID) ([]*ent.Blog, error) {
	if _, err := database.LockUsers(ctx, s.tx, s.user); err != nil {
		return nil, err
	}
	return s.tx.Blog.Query().Where(blog.IDIn(ids...), database.ForUpdate).Order(blog.ByID()).Select(blog.FieldTakenDown).All(ctx)
}

func (s step) likes(ctx context.Context) (bool, error) {
	const query = "SELECT blog_id FROM likes WHERE user_id = ?"
	ids, err := database.Column[ident.BlogID](ctx, s.tx, query+" ORDER BY blog_id LIMIT ?", s.user, s.batch)
	if len(ids) == 0 {
		return false, err
	}
	if _, err := s.lockBlogs(ctx, ids); err != nil {
		return false, err
	}
	if ids, err = database.Column[ident.BlogID](ctx, s.tx, query+" AND blog_id IN "+database.List(ids), s.user); err != nil {
		return false, err
	}
	if _, err := s.tx.Like.Delete().Where(like.UserID(s.user), like.BlogIDIn(ids...)).Exec(ctx); err != nil {
		return false, err
	}
	return true, s.tx.Blog.Update().Where(blog.IDIn(ids...)).AddLikeCount(-1).Exec(ctx)
}

// blogs removes what refers to some of the user's blogs, and those blogs once nothing does.
func (s step) blogs(ctx context.Context) (bool, error) {
	ids, err := s.tx.Blog.Query().Where(blog.AuthorID(s.user)).Order(blog.ByCreatedAt()).Limit(s.batch).IDs(ctx)
	if len(ids) == 0 {
		return false, err
	}
	locked, err := s.lockBlogs(ctx, ids)
	if err != nil {
		return false, err
	}
	for _, table := range []string{"likes", "hides", "reports"} {
		removed, err := s.remove(ctx, table, "blog_id", database.List(ids))
		if err != nil {
			return false, err
		}
		if table == "likes" {
			err = s.lowerLikeCounts(ctx, removed)
		}
		if len(removed) == s.batch || err != nil {
			return true, err
		}
	}
	counted := len(slices.DeleteFunc(locked, func(b *ent.Blog) bool { return b.TakenDown }))
	if err := s.tx.User.Update().Where(user.ID(s.user)).AddBlogCount(-counted).Exec(ctx); err != nil {
		return false, err
	}
	_, err = s.tx.Blog.Delete().Where(blog.IDIn(ids...)).Exec(ctx)
	return true, err
}

func (s step) lowerLikeCounts(ctx context.Context, removed []reference) error {
	lost := map[ident.BlogID]int{}
	for _, r := range removed {
		lost[ident.BlogID(r.to)]++
	}
	for id, n := range lost {
		if err := s.tx.Blog.Update().Where(blog.ID(id)).AddLikeCount(-n).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// controls removes the rows that no count depends on. The user's reports on other
// people's blogs stay open, with no reporter.
func (s step) controls(ctx context.Context) (bool, error) {
	for _, rows := range [][2]string{
		{"mutes", "user_id"}, {"mutes", "target_id"}, {"blocks", "user_id"}, {"blocks", "target_id"}, {"hides", "user_id"}, {"rankings", "user_id"},
	} {
		if removed, err := s.remove(ctx, rows[0], rows[1], database.List([]ident.UserID{s.user})); len(removed) > 0 || err != nil {
			return true, err
		}
	}
	return false, nil
}

// reference is a row, and the user or blog that it refers to.
type reference struct{ id, to int64 }

// remove deletes a batch of the rows whose column is in a list.
func (s step) remove(ctx context.Context, table, column, list string) ([]reference, error) {
	rows, err := database.Select(ctx, s.tx, func(r *reference) []any { return []any{&r.id, &r.to} },
		fmt.Sprintf("SELECT id, %[2]s FROM %[1]s WHERE %[2]s IN %[3]s LIMIT %[4]d", table, column, list, s.batch))
	if len(rows) == 0 {
		return nil, err
	}
	ids := database.Pluck(rows, func(r reference) int64 { return r.id })
	return rows, database.ExecAll(ctx, s.tx, "DELETE FROM "+table+" WHERE id IN "+database.List(ids))
}
