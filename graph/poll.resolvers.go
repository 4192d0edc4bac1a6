package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/engine"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/blog"
)

// Poll is the resolver for the poll field.
func (r *blogResolver) Poll(ctx context.Context, obj *model.Blog) (*model.Poll, error) {
	v := obj.View
	if v.Poll == nil {
		return nil, nil
	}
	vote, err := batch.Get(obj.Batch, v, "vote", func(blogs []*blog.View) ([]domain.Vote, error) {
		return r.Blogs.VotesOf(ctx, viewerOf(ctx), blogs)
	})
	if err != nil {
		return nil, err
	}
	poll := &model.Poll{
		ID: v.ID.GlobalOfPoll(), AllowsMultiple: v.Poll.AllowsMultiple, VoterCount: v.VoterCount(),
		EndsAt: v.Poll.EndsAt, IsClosed: v.Poll.IsClosed(engine.Now(ctx)),
	}
	for i, text := range v.Poll.Options {
		option := &model.PollOption{Text: text, VoteCount: v.VoteCount(i), ViewerHasVoted: vote.Has(i)}
		poll.Options = append(poll.Options, option)
	}
	return poll, nil
}

// Vote is the resolver for the vote field.
func (r *mutationResolver) Vote(ctx context.Context, input model.VoteInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.Vote(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID), input.Options)
	return blogPayload(ctx, view, err)
}
