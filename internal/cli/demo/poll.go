package demo

import (
	"context"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
)

// favouriteReaction returns what the member with an index gives. Most give a plain like.
func (c *community) favouriteReaction(member int) *string {
	const named = 3
	if all := c.services.Blogs.Reactions; member <= named && member < len(all) {
		return &all[member]
	}
	return nil
}

// addPoll adds a poll, which its author pins and wants no notifications about. The demo user has yet to vote.
func (c *community) addPoll(ctx context.Context) error {
	c.now = c.now.Add(time.Minute)
	blogs, author := c.services.Blogs, c.userIDs["cinema"]
	post := textPost("What shall we show on the wall on Friday?")
	post.Poll = &domain.Poll{
		Options: []string{"A silent comedy", "A western", "Cartoons"}, EndsAt: c.now.Add(3 * clock.Day),
	}
	posted, err := blogs.Create(ctx, author, post)
	if err != nil {
		return err
	}
	for _, m := range c.members {
		if _, err := blogs.Vote(ctx, m.id, posted.ID, []int{c.random.IntN(len(post.Poll.Options))}); err != nil {
			return err
		}
	}
	if _, err := blogs.SetPinned(ctx, author, posted.ID, true); err != nil {
		return err
	}
	_, err = blogs.Mark(ctx, author, posted.ID, domain.MutesNotifications, true)
	return err
}
