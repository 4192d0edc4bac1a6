package valid

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
)

// The limits on a poll. A domain.Vote has one digit for each option, so there can never be more.
const (
	MinPollOptions = 2
	MaxPollOptions = 10
	MaxPollOption  = 100
	MaxPollDays    = 30
)

const pollField = "poll"

// pollOptions checks the options of a poll, which may be nil.
func pollOptions(p *domain.Poll) error {
	if p == nil {
		return nil
	}
	if len(p.Options) < MinPollOptions || len(p.Options) > MaxPollOptions {
		return fault.On(pollField, fault.Invalid, "a poll needs %d to %d options", MinPollOptions, MaxPollOptions)
	}
	seen := map[string]bool{}
	for _, option := range p.Options {
		if err := Required("an option", option, MaxPollOption); err != nil {
			return fault.On(pollField, fault.Invalid, "%s", err)
		}
		asShown := norm.NFC.String(strings.Join(strings.Fields(option), " "))
		if seen[asShown] {
			return fault.On(pollField, fault.Invalid, "the poll has the option %q twice", option)
		}
		seen[asShown] = true
	}
	return nil
}

// PollEnd checks the end of a new poll, which may be nil.
func PollEnd(p *domain.Poll, now clock.Millis) error {
	if p != nil && (p.IsClosed(now) || p.EndsAt > now.Add(MaxPollDays*clock.Day)) {
		return fault.On(pollField, fault.Invalid, "endsAt must be within the next %d days", MaxPollDays)
	}
	return nil
}
