package blog

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/store"
)

// Vote replaces the viewer's vote in a blog's poll with one for some places among its options. None withdraws it,
// which works even if they may no longer read the blog. A vote makes no event, since that would name the voter.
func (s *Service) Vote(ctx context.Context, viewerID ident.UserID, id ident.BlogID, places []int) (*View, error) {
	return s.Change(ctx, viewerID, visibility.Existing, id, func(tx *store.Tx, view *View) error {
		found, err := tx.Answers(ctx, viewerID, domain.Votes, []ident.BlogID{view.ID})
		if err != nil {
			return err
		}
		current := found[0]
		isWithdrawal := current != "" && len(places) == 0
		if !isWithdrawal && !view.IsReadable(tx.User(viewerID), tx.Now) {
			return ErrNotFound
		}
		vote, err := checkVote(view.Poll, places, tx.Now)
		switch {
		case err != nil, string(vote) == current:
			return err
		case isWithdrawal:
			return tx.SetRelation(ctx, domain.Votes, viewerID, int64(view.ID), false)
		case current == "":
			return tx.AddAnswer(ctx, domain.Votes, viewerID, view.ID, string(vote))
		}
		return tx.ChangeAnswer(ctx, domain.Votes, viewerID, view.ID, current, string(vote))
	})
}

func checkVote(poll *domain.Poll, places []int, now clock.Millis) (domain.Vote, error) {
	switch {
	case poll == nil:
		return "", fault.On("blogId", fault.Invalid, "the blog has no poll")
	case poll.IsClosed(now):
		return "", fault.On("blogId", fault.Invalid, "the poll has ended")
	case slices.ContainsFunc(places, func(place int) bool { return place < 0 || place >= len(poll.Options) }):
		return "", fault.On("options", fault.Invalid, "the poll's options are 0 to %d", len(poll.Options)-1)
	}
	vote := domain.VoteFor(places)
	if len(vote) > 1 && !poll.AllowsMultiple {
		return "", fault.On("options", fault.Invalid, "the poll allows only one option")
	}
	return vote, nil
}

// VotesOf returns the vote of the viewer, who may be nil, in each blog's poll.
func (s *Service) VotesOf(ctx context.Context, viewer *domain.User, blogs []*View) ([]domain.Vote, error) {
	return answersOf[domain.Vote](ctx, s, viewer, domain.Votes, blogs, func(v *View) bool { return len(v.Votes) > 0 })
}
