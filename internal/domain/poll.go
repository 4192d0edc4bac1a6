package domain

import (
	"slices"
	"strconv"
	"strings"

	"fanline/internal/domain/clock"
)

// Poll is a question's options, which never change. It is stored as JSON, so its keys never change either.
type Poll struct {
	Options        []string     `json:"options"`
	EndsAt         clock.Millis `json:"endsAt"`
	AllowsMultiple bool         `json:"allowsMultiple,omitempty"`
}

// IsClosed reports whether the poll takes no more votes.
func (p *Poll) IsClosed(now clock.Millis) bool { return now >= p.EndsAt }

// Texts returns the options of a poll, which may be nil.
func (p *Poll) Texts() []string {
	if p == nil {
		return nil
	}
	return p.Options
}

// Vote has a digit for the place of each option that a user has chosen, in ascending order. It is empty for no vote.
type Vote string

// VoteFor returns the vote for some places, each from 0 to 9. They may repeat.
func VoteFor(places []int) Vote {
	var digits []byte
	for _, place := range slices.Compact(slices.Sorted(slices.Values(places))) {
		digits = strconv.AppendInt(digits, int64(place), 10)
	}
	return Vote(digits)
}

// Has reports whether the vote is for an option.
func (v Vote) Has(place int) bool { return strings.Contains(string(v), strconv.Itoa(place)) }

// Places returns the places of the options that the vote is for.
func (v Vote) Places() (places []int) {
	for _, digit := range v {
		places = append(places, int(digit-'0'))
	}
	return places
}

const votersKey = "voters"

// TallyKeys returns the keys under which a blog's tally of votes counts the vote.
func (v Vote) TallyKeys() []string { return append(strings.Split(string(v), ""), votersKey) }

// VoterCount counts the users who have voted in the blog's poll.
func (b *Blog) VoterCount() int { return b.Votes[votersKey] }

// VoteCount counts the votes for one of its options.
func (b *Blog) VoteCount(place int) int { return b.Votes[strconv.Itoa(place)] }
