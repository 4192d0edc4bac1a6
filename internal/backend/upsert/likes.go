package upsert

import (
	"context"
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/social/blog"
	"fanline/internal/storage/store"
)

// Like is a like to add, to rename or to remove.
type Like struct {
	User, Blog string // external ids
	Liked      bool
	Reaction   *string // nil to keep the name of a like that exists
}

type likeTask = task[Like, *blog.View]

// SetLikes adds or removes likes, whatever the blogs' audiences. Adding one creates its user if they are unknown.
func (s *Service) SetLikes(ctx context.Context, actor *domain.User, items []Like) ([]Result[*blog.View], error) {
	likes := batch[Like, *blog.View]{
		store: s.Store,
		field: "likes",
		key:   func(l Like) string { return fmt.Sprintf("user %q, blog %q", l.User, l.Blog) },
		apply: func(tx *store.Tx, tasks []*likeTask) error { return s.applyLikes(ctx, tx, actor, tasks) },
	}
	return likes.run(ctx, items)
}

func (s *Service) applyLikes(ctx context.Context, tx *store.Tx, actor *domain.User, tasks []*likeTask) error {
	users, err := lockNamedUsers(ctx, tx, lists.Map(tasks, func(t *likeTask) string { return t.item.User }))
	if err != nil {
		return err
	}
	blogs, err := lockNamedBlogs(ctx, tx, lists.Map(tasks, func(t *likeTask) string { return t.item.Blog }))
	if err != nil {
		return err
	}
	for _, t := range tasks {
		t.value = blogs[t.item.Blog]
		if err := t.refuseOrFail(s.checkLike(users, t)); err != nil {
			return err
		}
	}
	if err := users.createQueued(ctx, actor); err != nil {
		return err
	}
	for _, t := range tasks {
		if user := users.existing[t.item.User]; t.refusal == nil && user != nil {
			if err := t.refuseOrFail(s.applyLike(ctx, tx, user, *t.value, t.item)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkLike makes the checks that need no user, and queues the user if the like needs them.
func (s *Service) checkLike(users *namedUsers, t *likeTask) error {
	if err := users.check("userExternalId", t.item.User); err != nil {
		return err
	}
	if t.value == nil {
		return errNoBlog
	}
	if !t.item.Liked {
		return nil
	}
	if _, err := s.Blogs.ParseReaction(t.item.Reaction); err != nil {
		return err
	}
	users.queueIfMissing(t.item.User, domain.BlankProfile())
	return nil
}

// applyLike takes a copy of the view, to which it adds the user's relation.
func (s *Service) applyLike(ctx context.Context, tx *store.Tx, user *domain.User, view blog.View, item Like) error {
	found, err := tx.Relations(ctx, user.ID, domain.Likes, []domain.Target{{Blog: view.ID}})
	if err != nil {
		return err
	}
	view.Relations = found[0]
	switch exists := view.Relations.Any(domain.Likes); {
	case !item.Liked && exists:
		tx.Emit(view.Event(domain.BlogUnliked, user))
		return tx.SetRelation(ctx, domain.Likes, user.ID, int64(view.ID), false)
	case !item.Liked:
		return nil
	case !exists:
		if err := checkUnblocked(ctx, tx, "blogExternalId", user, view.AuthorID); err != nil {
			return err
		}
		tx.Emit(view.Event(domain.BlogLiked, user))
	}
	reaction, _ := s.Blogs.ParseReaction(item.Reaction) // checkLike has passed it.
	_, err = blog.SetReaction(ctx, tx, user.ID, &view, reaction)
	return err
}
